# The RoboMME benchmark's table (Dai et al., 2026). The sentences are those that its policy was trained on.
tick: {seconds: 0.8, frame_stride: 0.2, handoff_ticks: 0}
frame: {height: 256, width: 256, fit: pad}
detector: {default: compact, weights: compact.safetensors, min_score: 0.35}

# What the qwen writer and reasoner are asked.
prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}

classes:
  red cube:
    group: cube
    phrase: a small red block on the table
    color: {hue: [350, 8], saturation: [80, 100], value: [30, 100]}
  green cube:
    group: cube
    phrase: a small green block on the table
    color: {hue: [100, 140], saturation: [70, 100], value: [25, 100]}
  blue cube:
    group: cube
    phrase: a small blue block on the table
    color: {hue: [220, 255], saturation: [70, 100], value: [25, 100]}
  other cube: {group: cube}
  container: {role: cover, phrase: white container box}
  button: {role: fixture, phrase: a grey push button on the table}
  target: {role: fixture, phrase: a flat square target marker on the table}
  grey disc: {role: fixture}
  lit disc: {role: fixture}
  highlight: {role: fixture}
  bin: {role: fixture, phrase: a white open box}
  box: {role: fixture}
  post: {role: fixture, phrase: a thin stick standing on the table}
  peg end: {phrase: a long cylindrical peg on the table}
  gripper: {role: hand, phrase: robot gripper}
  arm: {role: arm, phrase: robot arm}

# The benchmark takes a cube as picked after 3 to 4 cm of rise, and a container after 11.
# The hand is at 3.0 to 3.3 cm when a button is down.
sentences:
  pick_again:
    text: pick up the {cube} at {cube.point} for the {nth} time
    words: pick up the {cube.words} for the {nth} time
    slots: {cube: cube, nth: ordinal}
    evidence:
      - lifted: {object: cube, rise: 0.035}
  place_on_target:
    text: place the {cube} onto the target at {target.point}
    words: place the {cube} onto the {target.words}
    slots: {cube: cube, target: target}
    evidence:
      - released: {object: cube}
      - resting_on: {object: cube, target: target}
  press:
    text: press the button at {button.point}
    words: press the {button.words}
    slots: {button: button}
    evidence: &button_is_pressed
      - dipped_in: {target: button, below: 0.036}
  press_to_stop:
    text: press the button at {button.point} to stop
    words: press the {button.words} to stop
    slots: {button: button}
    evidence: *button_is_pressed
  press_to_finish:
    text: press the button at {button.point} to finish
    words: press the {button.words} to finish
    slots: {button: button}
    evidence: *button_is_pressed
  pick_container:
    text: pick up the container at {container.point} that hides the {cube}
    words: pick up the {container.words}
    slots: {container: container, cube: cube}
    evidence:
      - lifted: {object: container, rise: 0.10}
  put_down_container:
    text: put down the container
    evidence:
      - released: {}
  pick:
    text: pick up the cube at {cube.point}
    words: pick up the {cube.words}
    slots: {cube: cube}
    demonstrated: true
    evidence:
      - lifted: {object: cube, rise: 0.035}
  drop:
    text: drop the cube on the table
    slots: {cube: cube}
    demonstrated: true
    evidence:
      - released: {object: cube}
  pick_correct:
    text: pick up the correct cube at {cube.point} for the {nth} time
    words: pick up the {cube.words} for the {nth} time
    slots: {cube: cube, nth: ordinal}
    evidence:
      - lifted: {object: cube, rise: 0.035}
  put_down:
    text: put it down
    slots: {cube: cube}
    evidence:
      - released: {object: cube}

tasks:
  # PickXtimes
  - instructions:
      - pick up the {cube} and place it on the target, then press the button to stop
      - pick up the {cube} and place it on the target, repeating this action {repeats}, then press the button to stop
      - pick up the {cube} and place it on the target, repeating this pick-and-place action {repeats},
        then press the button to stop
    slots: {cube: cube, repeats: times}
    script: plans/pick_and_place.rhai

  # ButtonUnmask
  - instructions:
      - first press the button, then pick up the container hiding the {first}
      - first press the button, then pick up the container hiding the {first},
        finally pick up another container hiding the {second}
    slots: {first: cube, second: cube}
    script: plans/press_then_unmask.rhai

  # VideoUnmaskSwap. VideoUnmask has the same words.
  - instructions:
      - watch the video carefully, then pick up the container hiding the {first}
      - watch the video carefully, then pick up the container hiding the {first},
        finally pick up another container hiding the {second}
    slots: {first: cube, second: cube}
    script: plans/unmask.rhai

  # VideoRepick
  - instructions:
      - watch the video carefully, then pick up the same block that was previously picked up again,
        finally put it down and press the button to stop
      - watch the video carefully, then pick up the same cube that was previously picked up again,
        finally press the button to stop
      - watch the video carefully, then repeatedly pick up and put down the same block that was previously picked up
        for {repeats}, finally put it down and press the button to stop
      - watch the video carefully, then pick up the same cube that was previously picked up {repeats},
        and finally press the button to stop
      - watch the video carefully, identify the cube that was picked up,
        then pick up and place down the same cube {repeats}, finally press the button to stop
    slots: {repeats: times}
    script: plans/repick.rhai
