RATE = 2


class A:
    pass


def f():
    return RATE
