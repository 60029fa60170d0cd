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
  disc: {role: fixture}
  light: {role: mark}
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
    verbs: [pick_up]
    text: pick up the {cube} at {cube.point} for the {nth} time
    words: pick up the {cube.words} for the {nth} time
    slots: {cube: cube, nth: ordinal}
    evidence: &cube_is_picked
      - lifted: {object: cube, rise: 0.035}
  place_on_target:
    verbs: [put_on]
    text: place the {cube} onto the target at {target.point}
    words: place the {cube} onto the {target.words}
    slots: {cube: cube, target: target}
    evidence: &cube_is_placed
      - released: {object: cube}
      - resting_on: {object: cube, target: target}
  press:
    verbs: [press]
    text: press the button at {button.point}
    words: press the {button.words}
    slots: {button: button}
    demonstrated: true
    evidence: &button_is_pressed
      - dipped_in: {target: button, below: 0.036}
  press_to_stop:
    verbs: [press]
    text: press the button at {button.point} to stop
    words: press the {button.words} to stop
    slots: {button: button}
    evidence: *button_is_pressed
  press_to_finish:
    verbs: [press]
    text: press the button at {button.point} to finish
    words: press the {button.words} to finish
    slots: {button: button}
    evidence: *button_is_pressed
  press_nth:
    verbs: [press]
    text: press the {nth} button at {button.point}
    words: press the {button.words}
    slots: {nth: ordinal, button: button}
    evidence: *button_is_pressed
  pick_container:
    verbs: [lift_cover]
    text: pick up the container at {container.point} that hides the {cube}
    words: pick up the {container.words}
    slots: {container: container, cube: cube}
    evidence:
      - lifted: {object: container, rise: 0.10}
  put_down_container:
    verbs: [put_down]
    text: put down the container
    evidence:
      - released: {}
  pick:
    verbs: [pick_up]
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
    verbs: [pick_up]
    text: pick up the correct cube at {cube.point} for the {nth} time
    words: pick up the {cube.words} for the {nth} time
    slots: {cube: cube, nth: ordinal}
    evidence:
      - lifted: {object: cube, rise: 0.035}
  put_down:
    verbs: [put_down]
    text: put it down
    slots: {cube: cube}
    evidence:
      - released: {object: cube}
  pick_nth:
    text: pick up the {nth} {cube} at {cube.point}
    words: pick up the {cube.words}
    slots: {nth: ordinal, cube: cube}
    evidence: *cube_is_picked
  put_in_bin:
    verbs: [put_in]
    text: put it into the bin at {bin.point}
    words: put it into the bin
    slots: {cube: cube, bin: bin}
    evidence:
      - released: {object: cube}
      # It is dropped from a height, and the benchmark then takes it away.
      - dropped_in: {object: cube, target: bin, radius: 80}
  pick_named:
    text: pick up the {cube} at {cube.point}
    words: pick up the {cube.words}
    slots: {cube: cube}
    evidence: *cube_is_picked
  swing:
    text: move to the top of the {side}-side target at {target.point} for the {nth} time
    words: move to the top of the {side}-side target for the {nth} time
    slots: {side: [left, right], target: disc, nth: ordinal}
    evidence:
      - marked: {target: target, with: light}
  put_on_table:
    text: put the {cube} on the table
    slots: {cube: cube}
    evidence:
      - released: {object: cube}
  pick_highlighted:
    text: pick up the highlighted cube at {cube.point}, which is {color}
    words: pick up the {cube.words}
    slots: {cube: cube, color: &colors [red, green, blue, other]}
    evidence: *cube_is_picked
  pick_nth_highlighted:
    text: pick up the {nth} highlighted cube at {cube.point}, which is {color}
    words: pick up the {cube.words}
    slots: {nth: ordinal, cube: cube, color: *colors}
    evidence: *cube_is_picked
  place_on_table:
    text: place the cube onto the table
    slots: {cube: cube}
    evidence:
      - released: {object: cube}
  drop_on_target:
    verbs: [put_on]
    text: drop the cube onto target at {target.point}
    words: drop the cube onto the {target.words}
    slots: {cube: cube, target: target}
    demonstrated: true
    evidence: *cube_is_placed
  place_on_correct:
    verbs: [put_on]
    text: place the cube onto the correct target at {target.point}
    words: place the cube onto the {target.words}
    slots: {cube: cube, target: target}
    evidence: *cube_is_placed
  stop_at_peg_end:
    text: stop at the peg's end at {end.point}
    slots: {end: peg end}
    demonstrated: true
    evidence:
      - touched: {object: end}
  take_peg_end:
    text: take the peg by its end at {end.point}
    slots: {end: peg end}
    demonstrated: true
    evidence:
      - lifted: {object: end}
  carry:
    text: carry the cube at {cube.point} through the air
    slots: {cube: cube}
    demonstrated: true
    evidence:
      - raised: {object: cube}
  pick_peg:
    text: Pick up the peg at {end.point}
    words: pick up the peg
    slots: {end: peg end}
    evidence:
      # The fingers hide one end, which may then be taken for the other.
      - lifted: {object: end, rise: 0.035, radius: 32}
  hook:
    text: Hook the cube at {cube.point} to the target at {target.point} with the peg
    words: hook the cube to the target with the peg
    slots: {cube: cube, target: target}
    evidence: &cube_is_slid
      - resting_on: {object: cube, target: target, radius: 8}
  push:
    text: Close the gripper and push the cube at {cube.point} to the target at {target.point}
    words: close the gripper and push the cube to the target
    slots: {cube: cube, target: target}
    evidence: *cube_is_slid
  pick_to_move:
    text: Pick up the cube at {cube.point}
    words: pick up the cube
    slots: {cube: cube}
    evidence: *cube_is_picked
  place_to_move:
    text: place the cube onto the target at {target.point}
    words: place the cube onto the target
    slots: {cube: cube, target: target}
    evidence: *cube_is_placed
  come_from_left:
    text: come to the box at {box.point} from the left
    slots: {box: box}
    demonstrated: true
    evidence:
      - beside: {target: box, side: right, radius: 40}
  come_from_right:
    text: come to the box at {box.point} from the right
    slots: {box: box}
    demonstrated: true
    evidence:
      - beside: {target: box, side: left, radius: 40}
  pick_peg_end:
    text: Pick up the peg by grasping the {which} end at {end.point}
    slots: {which: [near, far], end: peg end}
    evidence:
      - lifted: {object: end, rise: 0.08, radius: 22}
  insert:
    text: Insert the peg from the {side} side at {box.point}
    words: insert the peg from the {side} side of the box
    slots: {side: [left, right], end: peg end, box: box}
    evidence:
      - resting_on: {object: end, target: box}
  hover:
    text: move to the top of the button at {button.point} to prepare
    words: move to the top of the {button.words} to prepare
    slots: {button: button}
    evidence:
      - reached: {target: button, radius: 48}
  wait:
    text: remain static
    slots: {cube: cube, target: target, nth: ordinal}
    evidence:
      # The press takes this long.
      - will_pass: {object: cube, target: target, nth: nth, lead: 1.5}
  press_to_halt:
    text: press the button to stop the cube on the target at {target.point}
    words: press the button to stop the cube on the target
    slots: {target: target, button: button}
    evidence: *button_is_pressed
  touch:
    text: touch the disc at {disc.point}
    slots: {disc: disc}
    demonstrated: true
    evidence:
      - marked: {target: disc, with: light}
      - reached: {target: disc, radius: 22}
  stroke:
    text: move {direction}
    slots:
      direction: [forward, backward, left, right, forward-left, forward-right, backward-left, backward-right]
      disc: disc
    evidence: &disc_lights
      - marked: {target: disc, with: light}
  left_clockwise:
    text: go left around the stick at {post.point} clockwise
    slots: {post: post}
    demonstrated: true
    evidence:
      - rounded: {target: post, toward: right, sense: clockwise, radius: 60}
  left_counterclockwise:
    text: go left around the stick at {post.point} counterclockwise
    slots: {post: post}
    demonstrated: true
    evidence:
      - rounded: {target: post, toward: right, sense: counterclockwise, radius: 60}
  right_clockwise:
    text: go right around the stick at {post.point} clockwise
    slots: {post: post}
    demonstrated: true
    evidence:
      - rounded: {target: post, toward: left, sense: clockwise, radius: 60}
  right_counterclockwise:
    text: go right around the stick at {post.point} counterclockwise
    slots: {post: post}
    demonstrated: true
    evidence:
      - rounded: {target: post, toward: left, sense: counterclockwise, radius: 60}
  circle:
    text: move to the nearest {side} target by circling around the stick {sense}
    slots: {side: [left, right], sense: [clockwise, counterclockwise], disc: disc}
    evidence: *disc_lights

tasks:
  # PickXtimes
  - instructions:
      - pick up the {cube} and place it on the target, then press the button to stop
      - pick up the {cube} and place it on the target, repeating this action {repeats}, then press the button to stop
      - pick up the {cube} and place it on the target, repeating this pick-and-place action {repeats},
        then press the button to stop
    slots: {cube: cube, repeats: times}
    means: put the {cube} on the target {repeats}, then press the button
    sentences: [pick_again, press_to_stop]

  # ButtonUnmask, VideoUnmask and VideoUnmaskSwap. With one container, the grammar reads them as they are.
  - instructions:
      - first press the button, then pick up the container hiding the {first},
        finally pick up another container hiding the {second}
    slots: {first: cube, second: cube}
    means: press the button, then lift the container hiding the {first}, then lift the container hiding the {second}
    sentences: [put_down_container]
  - instructions:
      - watch the video carefully, then pick up the container hiding the {first},
        finally pick up another container hiding the {second}
    slots: {first: cube, second: cube}
    means: lift the container hiding the {first}, then lift the container hiding the {second}
    sentences: [put_down_container]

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
    means: pick up and put down the first cube that was picked up {repeats}, then press the button
    sentences: [pick_correct, press_to_finish]

  # ButtonUnmaskSwap. The first button is on the robot's left, which is the picture's right.
  - instructions:
      - first press both buttons on the table, then pick up the container hiding the {first}
    slots: {first: cube}
    means: press the rightmost button, then the leftmost, then lift the container hiding the {first}
    sentences: [press_nth]
  - instructions:
      - first press both buttons on the table, then pick up the container hiding the {first},
        finally pick up another container hiding the {second}
    slots: {first: cube, second: cube}
    means: press the rightmost button, then the leftmost, then lift the container hiding the {first},
      then lift the container hiding the {second}
    sentences: [press_nth, put_down_container]

  # BinFill
  - instructions:
      - put {firsts} {first} {s} into the bin {then} press the button to stop
      - put {firsts} {first} {s} and {seconds} {second} {ss} into the bin {then} press the button to stop
      - put {firsts} {first} {s}, {seconds} {second} {ss} and {thirds} {third} {sss} into the bin
        {then} press the button to stop
    slots:
      first: &plain_colors [red, green, blue]
      second: *plain_colors
      third: *plain_colors
      firsts: count
      seconds: count
      thirds: count
      s: &cubes [cube, cubes]
      ss: *cubes
      sss: *cubes
      then: [then, and]
    script: plans/fill_bin.rhai

  # SwingXtimes
  - instructions:
      - pick up the {cube}, move it to the top of the right-side target, then put it down on the left-side target,
        finally press the button to stop
      - pick up the {cube}, move it to the right-side target and then put it down on the left-side target,
        then press the button to stop
      - pick up the {cube}, move it to the top of the right-side target, then move it to the top of the left-side target,
        repeating this back-and-forth motion {repeats}, finally press the button to stop
      - pick up the {cube}, move it to the right-side target and then to the left-side target,
        repeating this right-to-left swing motion {repeats}, then put down the cube and press the button to stop
    slots: {cube: cube, repeats: times}
    script: plans/swing.rhai

  # StopCube
  - instructions:
      - press the button to stop the cube just as it reaches the target for the {nth} time
      - press the button to stop the cube exactly at the target on its {nth} visit
    slots: {nth: ordinal}
    steps:
      - hover: {button: button}
      - wait: {cube: cube, target: target, nth: nth}
      - press_to_halt: {target: target, button: button}

  # PickHighlight. The misspelling is the benchmark's.
  - instructions:
      - first press the button, then pick up all cubes that have been highlighteted with white areas on the table
      - first press the button, then pick up all cubes that have been highlighted with white areas on the table
    script: plans/pick_highlighted.rhai

  # VideoPlaceButton
  - instructions:
      - watch the video carefully, then place the {cube} on the target right {moment} the button was pressed
      - watch the video carefully, and place the {cube} on the target where it was placed immediately {moment}
        the button was pressed
    slots: {cube: cube, moment: [before, after]}
    script: plans/place_as_shown.rhai

  # VideoPlaceOrder
  - instructions:
      - watch the video carefully, then place the {cube} on the {nth} target it was previously placed on
      - watch the video carefully and place the {cube} on the {nth} target where it was placed
    slots: {cube: cube, nth: ordinal}
    means: put the {cube} on the {nth} target that it was put on
    sentences: [pick, place_on_correct]

  # MoveCube
  - instructions:
      - watch the video carefully, then move the cube to the target in the same manner as before
      - watch the video carefully, then move the cube to the target in the same manner shown in the video
    script: plans/move_as_shown.rhai

  # InsertPeg
  - instructions:
      - watch the video carefully, then grasp the same end of the same peg you've picked before
        and insert it into the same side of the box
      - watch the video carefully, then grasp the same peg at the same end
        and insert it into the same side of the box as in the video
    script: plans/insert_as_shown.rhai

  # PatternLock
  - instructions:
      - watch the video carefully, then use the stick attached to the robot to retrace the same pattern
      - watch the video carefully, then use the stick attached to the robot to retrace the same pattern shown in the video
    script: plans/retrace.rhai

  # RouteStick
  - instructions:
      - watch the video carefully, then use the stick attached to the robot to navigate around the sticks on the table,
        following the same path
      - watch the video carefully, then use the stick attached to the robot to navigate around the sticks on the table,
        following the same path shown in the video
    script: plans/route.rhai
