"""Every skill is one call to the simulated plant."""

from functools import partial

from loadtest.simulation.plant import call_plant

show = partial(call_plant, "show")
inspect = partial(call_plant, "inspect")
start = partial(call_plant, "start")
tune = partial(call_plant, "tune")
ship = partial(call_plant, "ship")
repair = partial(call_plant, "repair")
refund = partial(call_plant, "refund")
pay = partial(call_plant, "pay")
build = partial(call_plant, "build")
survey = partial(call_plant, "survey")
migrate = partial(call_plant, "migrate")
