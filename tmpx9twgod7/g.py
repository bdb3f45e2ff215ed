class A:
    def f(self):
        return 1

    @property
    def p(self):
        return 1

    @classmethod
    def c(cls):
        return 1


class B(A):
    x = 0

    @property
    def p(self):
        return super().p + 1
