format: 1
robot: 7 joints from panda_joint1, with a hand at [0.0, 0.0, 0.1034] of panda_hand
attempts:
- episode: 20261227T061209Z_24525_1
  stage: '"open the door"'
  done: []
  failure: the hand met resistance, and stopped 8 cm short
  lessons:
  - failure:
      subtask: open the door
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.1
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.1
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      grasp: null
      what: the hand met resistance, and stopped 8 cm short
- episode: 20261227T061212Z_24525_2
  stage: '"open the door"'
  done: []
  failure: the hand met resistance, and stopped 3 cm short
  lessons:
  - failure:
      subtask: open the door
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - orient:
            pointing: down
            facing: left
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.1
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.1
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      grasp: null
      what: the hand met resistance, and stopped 3 cm short
- episode: 20261227T061213Z_24525_3
  stage: '"open the door"'
  done:
  - open the door
  failure: null
  lessons:
  - rival:
      subtask: open the door
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - orient:
            pointing: left
            facing: up
        - to:
            slot: handle
            offset:
            - -0.01
            - -0.1
            - 0.1
            back: 0.0
        - to:
            slot: handle
            offset:
            - -0.01
            - -0.1
            - 0.0
            back: 0.0
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: 0.08
      ended: left
- episode: 20261227T061214Z_24525_4
  stage: '"pick up the can"'
  done:
  - pick up the can
  failure: null
  lessons:
  - rival:
      subtask: pick up the can
      skill:
        staging:
        - clear:
            slot: can
            by: 0.18
        - open
        - to:
            slot: can
            offset:
            - -0.02
            - 0.0
            - 0.2
            back: 0.0
        - to:
            slot: can
            offset:
            - -0.02
            - 0.0
            - 0.1
            back: 0.0
        ready:
          slot: can
          within: 0.008
        after: []
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: 0.08
      ended: down
- episode: 20261227T061215Z_24525_5
  stage: '"put the can on the plate"'
  done:
  - pick up the can
  - put the can on the plate
  failure: null
  lessons:
  - rival:
      subtask: put the can on the plate
      skill:
        staging:
        - clear:
            slot: plate
            by: 0.18
        - to:
            slot: plate
            offset:
            - 0.0
            - 0.0
            - 0.26
            back: 0.0
        - to:
            slot: plate
            offset:
            - 0.0
            - 0.0
            - 0.16
            back: 0.0
        ready:
          slot: plate
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.14
        width: 0.05
      ended: down
- episode: 20261227T061216Z_24525_6
  stage: the boundary from "open the door" to "pick up the can"
  done:
  - open the door
  failure: '"pick up the can": the hand could not be made ready: the wrist view shows no can ahead'
  lessons:
  - entry:
      from: open the door
      to: pick up the can
      entry:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: null
- episode: 20261227T061219Z_24525_7
  stage: the boundary from "open the door" to "pick up the can"
  done:
  - open the door
  - pick up the can
  - put the can on the plate
  failure: null
  lessons: []
- episode: 20261227T061223Z_25023_1
  stage: '"put the can in the cubby"'
  done:
  - pick up the can
  failure: '"put the can in the cubby": the hand met resistance, and stopped 2 cm short'
  lessons:
  - failure:
      subtask: put the can in the cubby
      skill:
        staging:
        - clear:
            slot: cubby
            by: 0.18
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.16
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.16
        ready:
          slot: cubby
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      grasp: down
      what: the hand met resistance, and stopped 2 cm short
- episode: 20261227T061226Z_25023_2
  stage: '"put the can in the cubby"'
  done:
  - pick up the can
  failure: '"put the can in the cubby": the hand met resistance, and stopped 8 cm short'
  lessons:
  - failure:
      subtask: put the can in the cubby
      skill:
        staging:
        - clear:
            slot: cubby
            by: 0.18
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.16
            back: 0.16
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.06
            back: 0.16
        ready:
          slot: cubby
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      grasp: down
      what: the hand met resistance, and stopped 8 cm short
- episode: ''
  stage: '"put the can in the cubby"'
  done: []
  failure: no way is left with the hand pointing down
  lessons:
  - constraint:
      from: pick up the can
      to: put the can in the cubby
      constraint:
        avoid: down
- episode: 20261227T061227Z_25023_3
  stage: '"pick up the can", for the steps after it'
  done:
  - pick up the can
  failure: null
  lessons:
  - rival:
      subtask: pick up the can
      skill:
        staging:
        - clear:
            slot: can
            by: 0.18
        - open
        - orient:
            pointing: left
            facing: up
        - to:
            slot: can
            offset:
            - -0.03
            - -0.1
            - 0.06
            back: 0.0
        - to:
            slot: can
            offset:
            - -0.03
            - -0.1
            - -0.04
            back: 0.0
        ready:
          slot: can
          within: 0.008
        after: []
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: 0.08
      ended: left
- episode: 20261227T061229Z_25023_4
  stage: '"put the can in the cubby"'
  done:
  - pick up the can
  failure: '"put the can in the cubby": the hand met resistance, and stopped 3 cm short'
  lessons:
  - failure:
      subtask: put the can in the cubby
      skill:
        staging:
        - clear:
            slot: cubby
            by: 0.18
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.16
        - to:
            slot: cubby
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.16
        ready:
          slot: cubby
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      grasp: left
      what: the hand met resistance, and stopped 3 cm short
- episode: 20261227T061231Z_25023_5
  stage: '"put the can in the cubby"'
  done:
  - pick up the can
  - put the can in the cubby
  failure: null
  lessons:
  - rival:
      subtask: put the can in the cubby
      skill:
        staging:
        - clear:
            slot: cubby
            by: 0.18
        - to:
            slot: cubby
            offset:
            - 0.04
            - -0.16
            - 0.16
            back: 0.0
        - to:
            slot: cubby
            offset:
            - 0.04
            - -0.16
            - 0.06
            back: 0.0
        ready:
          slot: cubby
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: left
          facing: up
        height: 0.11
        width: 0.05
      ended: left
  - constraint:
      from: pick up the can
      to: put the can in the cubby
      constraint:
        need: left
- episode: 20261227T061234Z_25023_6
  stage: the boundary from "put the can on the plate" to "pick up the can"
  done:
  - pick up the can
  - put the can on the plate
  - pick up the can
  - put the can in the cubby
  failure: null
  lessons: []
- episode: 20261227T061237Z_25330_1
  stage: '"open the drawer with the handle"'
  done: []
  failure: the fingers closed on nothing
  lessons:
  - failure:
      subtask: open the drawer with the handle
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.1
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.1
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      grasp: null
      what: the fingers closed on nothing
- episode: 20261227T061240Z_25330_2
  stage: '"open the drawer with the handle"'
  done:
  - open the drawer with the handle
  failure: null
  lessons:
  - rival:
      subtask: open the drawer with the handle
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - orient:
            pointing: down
            facing: left
        - to:
            slot: handle
            offset:
            - -0.01
            - 0.0
            - 0.2
            back: 0.0
        - to:
            slot: handle
            offset:
            - -0.01
            - 0.0
            - 0.1
            back: 0.0
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: 0.08
      ended: down
- episode: 20261227T061241Z_25330_3
  stage: '"put the can in the drawer"'
  done:
  - pick up the can
  - put the can in the drawer
  failure: null
  lessons:
  - rival:
      subtask: put the can in the drawer
      skill:
        staging:
        - clear:
            slot: drawer
            by: 0.18
        - to:
            slot: drawer
            offset:
            - 0.02
            - 0.02
            - 0.26
            back: 0.0
        - to:
            slot: drawer
            offset:
            - 0.02
            - 0.02
            - 0.16
            back: 0.0
        ready:
          slot: drawer
          within: 0.02
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.14
        width: 0.05
      ended: down
- episode: 20261227T061243Z_25330_4
  stage: '"close the drawer with the handle"'
  done: []
  failure: the hand met resistance, and stopped 8 cm short
  lessons:
  - failure:
      subtask: close the drawer with the handle
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.1
            back: 0.1
        - to:
            slot: handle
            offset:
            - 0.0
            - 0.0
            - 0.0
            back: 0.1
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      grasp: null
      what: the hand met resistance, and stopped 8 cm short
- episode: 20261227T061243Z_25330_5
  stage: '"close the drawer with the handle"'
  done:
  - close the drawer with the handle
  failure: null
  lessons:
  - rival:
      subtask: close the drawer with the handle
      skill:
        staging:
        - clear:
            slot: handle
            by: 0.18
        - open
        - orient:
            pointing: down
            facing: left
        - to:
            slot: handle
            offset:
            - -0.01
            - 0.0
            - 0.2
            back: 0.0
        - to:
            slot: handle
            offset:
            - -0.01
            - 0.0
            - 0.1
            back: 0.0
        ready:
          slot: handle
          within: 0.008
        after:
        - open
        - withdraw: 0.1
      began:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: 0.08
      ended: down
- episode: 20261227T061244Z_25330_6
  stage: the boundary from "open the drawer with the handle" to "pick up the can"
  done:
  - open the drawer with the handle
  failure: '"pick up the can": the skill ran to its end, but the harness has not admitted the step'
  lessons:
  - entry:
      from: open the drawer with the handle
      to: pick up the can
      entry:
        attitude:
          pointing: down
          facing: forward
        height: 0.26
        width: null
- episode: 20261227T061247Z_25330_7
  stage: the boundary from "open the drawer with the handle" to "pick up the can"
  done:
  - open the drawer with the handle
  - pick up the can
  - put the can in the drawer
  failure: null
  lessons: []
- episode: 20261227T061251Z_25330_8
  stage: the boundary from "close the drawer with the handle" to "open the door"
  done:
  - close the drawer with the handle
  - open the door
  failure: null
  lessons: []
- episode: 20261227T061254Z_25330_9
  stage: the boundary from "put the can in the drawer" to "close the drawer with the handle"
  done:
  - open the drawer with the handle
  - pick up the can
  - put the can in the drawer
  - close the drawer with the handle
  - open the door
  failure: null
  lessons: []
- episode: 20261227T061301Z_25879_1
  stage: the boundary from "open the drawer with the handle" to "close the drawer with the handle"
  done:
  - open the drawer with the handle
  - close the drawer with the handle
  failure: null
  lessons: []
- episode: 20261227T061306Z_25879_2
  stage: the boundary from "close the drawer with the handle" to "open the drawer with the handle"
  done:
  - open the drawer with the handle
  - close the drawer with the handle
  - open the drawer with the handle
  - close the drawer with the handle
  failure: null
  lessons: []
