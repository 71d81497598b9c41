def divide(a: float, b: float) -> float:
    """Divide a by b"""
    return a / b
