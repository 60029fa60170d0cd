# RoboMME (Dai et al., 2026; Apache-2.0): PickXtimes, train episode 0, as its planner solves it.
bag: pick_and_place.mcap
pack: robomme
instruction: pick up the red cube and place it on the target, repeating this action two times, then press the button
  to stop
execution_start: 0.0
