RATE = 1


class A:
    pass


def f():
    return RATE


RATE = 2
