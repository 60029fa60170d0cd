# RoboMME (Dai et al., 2026; Apache-2.0): VideoUnmaskSwap, train episode 7, as its planner solves it.
bag: episode.mcap
pack: robomme
instruction: watch the video carefully, then pick up the container hiding the blue cube, finally pick up another
  container hiding the green cube
execution_start: 8.4
