"""The generated city: its plan, its street graph, its ground and all that stands there but the buildings."""

from vkcity.world.city.city import City, generate

__all__ = ["City", "generate"]
