from reconcilers.resource.scalars import resolve

__all__ = ["resolve"]
