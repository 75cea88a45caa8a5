from tests.deployment import deployment

__all__ = ["deployment"]
