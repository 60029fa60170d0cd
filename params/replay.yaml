# replay.launch.py's preset.
/**:
  ros__parameters:
    use_sim_time: true

/**/grounding:
  ros__parameters:
    recorded_topic: recorded/gamma/window
    # Nothing moves, so a busy machine need not leave a gap.
    state_timeout: 5.0
    detections_timeout: 10.0

/**/conductor:
  ros__parameters:
    stale_after: 10.0
