from stock import levels


def is_due(count):
    return count <= levels.LOW
