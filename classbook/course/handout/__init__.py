"""Making the kit that an instructor hands out."""

from classbook.course.handout.kit import write_handout

__all__ = ["write_handout"]
