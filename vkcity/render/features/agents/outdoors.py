"""The movers of a world that has streets."""

from typing import TYPE_CHECKING, cast

from vkcity.model.instances import Batch
from vkcity.render.features.agents.colliders import Passers
from vkcity.render.features.agents.movers import Cars, Followers
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.moving import Mover
from vkcity.sim import models
from vkcity.sim.fleet import starting_state
from vkcity.sim.helicopters import helicopter_levels, helicopters
from vkcity.sim.outdoors import outdoors_of
from vkcity.world.world import World, is_tiled

if TYPE_CHECKING:
    from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
    from vkcity.world.sources.tiled import TiledWorld


def outdoor_movers(world: World, store: GpuScene) -> list[Mover]:
    plan, settings = outdoors_of(world), world.scene.traffic
    movers: list[Cars | Followers] = []
    if plan.network:
        ids = plan.ids("car", plan.cars)
        start = starting_state(plan.network, ids, plan.seed)
        movers.append(Cars(store, models.driven_cars(ids, settings.car_model), plan.network, start))
    if plan.walkers:
        people = models.people(plan.ids("person", len(plan.walkers.followers)), settings.person_model)
        movers.append(Followers("person", store, people, plan.walkers))
    if plan.flights:
        instances = helicopters(plan.ids("helicopter", len(plan.flights.followers)))
        movers.append(Followers("helicopter", store, Batch(instances, helicopter_levels()), plan.flights))
    crowds: list[OutdoorCrowd] = []
    if is_tiled(world.scene):
        from vkcity.render.features.agents.commuters import commuters_of, commuting_movers
        from vkcity.render.features.agents.outdoor_crowd import LIGHTS_UNTIL

        crowds = commuting_movers(commuters_of(cast("TiledWorld", world)), store)
        for mover in movers:
            mover.lights_until = LIGHTS_UNTIL
    if movers or crowds:
        Passers(movers, crowds).join(world, store)
    return [*movers, *crowds]
