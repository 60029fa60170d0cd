# What the policy is told for each verb of the library, and what shows that it is done. A pack knows each sentence as
# `verb.NAME`. `verb.movable` is every object and cover of the pack, and `verb.thing` has its fixtures too.
pick_up:
  text: pick up the {thing} at {thing.point}
  words: pick up the {thing.words}
  slots: {thing: verb.movable}
  needs: grasps
  evidence: &lifted [lifted: {object: thing}]
  fallbacks: &left_its_place [evidence: [moved: {object: thing}]]

lift_cover:
  text: lift the {thing} at {thing.point}
  words: lift the {thing.words}
  slots: {thing: verb.movable}
  needs: grasps
  evidence: *lifted
  fallbacks: *left_its_place

remove:
  text: remove the {thing} at {thing.point}
  words: remove the {thing.words}
  slots: {thing: verb.movable}
  needs: grasps
  evidence: *lifted
  fallbacks: *left_its_place

take_from:
  text: take the {thing} at {thing.point} from the {place}
  words: take the {thing.words} from the {place}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: &taken_away [lifted: {object: thing}, &clear {clear_of: {object: thing, target: place}}]
  fallbacks: &gone_clear [evidence: [*clear]]

take_off:
  text: take the {thing} at {thing.point} off the {place}
  words: take the {thing.words} off the {place}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: *taken_away
  fallbacks: *gone_clear

take_out:
  text: take the {thing} at {thing.point} out of the {place}
  words: take the {thing.words} out of the {place}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: *taken_away
  fallbacks: *gone_clear

put_on:
  text: put the {thing} on the {place} at {place.point}
  words: put the {thing} on the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, &put_on {resting_on: {object: thing, target: place}}]
  fallbacks: [evidence: [*put_on]]

put_on_top:
  text: put the {thing} on top of the {place} at {place.point}
  words: put the {thing} on top of the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, *put_on]
  fallbacks: [evidence: [*put_on]]

put_in:
  text: put the {thing} in the {place} at {place.point}
  words: put the {thing} in the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, &put_in {resting_on: {object: thing, target: place, inside: true}}]
  fallbacks: [evidence: [*put_in]]

put_to:
  text: move the {thing} to the {place} at {place.point}
  words: move the {thing} to the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, &put_to {resting_on: {object: thing, target: place, inside: true}}]
  fallbacks: [evidence: [*put_to]]

stack:
  text: stack the {thing} on the {place} at {place.point}
  words: stack the {thing} on the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, &stack {resting_on: {object: thing, target: place}}]
  fallbacks: [evidence: [*stack]]

cover:
  text: put the {thing} over the {place} at {place.point}
  words: put the {thing} over the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: [released: {object: thing}, &cover {resting_on: {object: thing, target: place}}]
  fallbacks: [evidence: [*cover]]

put_on_table:
  text: put the {thing} on the table at {spot.point}
  words: put the {thing} on the table
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_on_table {resting_clear: {object: thing}}]
  fallbacks: [evidence: [*put_on_table]]

put_down:
  text: put the {thing} down at {spot.point}
  words: put the {thing} down
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_down {set_down: {object: thing}}]
  fallbacks: [evidence: [*put_down]]

put_aside:
  text: put the {thing} aside at {spot.point}
  words: put the {thing} aside
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_aside {set_down: {object: thing}}]
  fallbacks: [evidence: [*put_aside]]

put_back:
  text: put the {thing} back at {place.point}
  words: put the {thing} back where it was
  slots: {thing: verb.movable, place: place}
  needs: grasps
  evidence: [released: {object: thing}, &put_back {resting_at: {object: thing, place: place}}]
  fallbacks: [evidence: [*put_back]]

put_at:
  text: put the {thing} down at {place.point}
  words: put the {thing} where the {place} was
  slots: {thing: verb.movable, place: place}
  needs: grasps
  evidence: [released: {object: thing}, &put_at {resting_at: {object: thing, place: place}}]
  fallbacks: [evidence: [*put_at]]

put_beside:
  text: put the {thing} next to the {place}, at {spot.point}
  words: put the {thing} next to the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_beside {resting_beside: {object: thing, target: place}}]
  fallbacks: [evidence: [*put_beside]]

put_left_of:
  text: put the {thing} to the left of the {place}, at {spot.point}
  words: put the {thing} to the left of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_left_of {resting_beside: {object: thing, target: place, side: left}}]
  fallbacks: [evidence: [*put_left_of]]

put_right_of:
  text: put the {thing} to the right of the {place}, at {spot.point}
  words: put the {thing} to the right of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_right_of {resting_beside: {object: thing, target: place, side: right}}]
  fallbacks: [evidence: [*put_right_of]]

put_in_front_of:
  text: put the {thing} in front of the {place}, at {spot.point}
  words: put the {thing} in front of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_in_front_of {resting_beside: {object: thing, target: place, side: below}}]
  fallbacks: [evidence: [*put_in_front_of]]

put_behind:
  text: put the {thing} behind the {place}, at {spot.point}
  words: put the {thing} behind the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_behind {resting_beside: {object: thing, target: place, side: above}}]
  fallbacks: [evidence: [*put_behind]]

put_on_left_side:
  text: put the {thing} on the left side of the {place}, at {spot.point}
  words: put the {thing} on the left side of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_on_left_side {resting_toward: {object: thing, target: place, part: left}}]
  fallbacks: [evidence: [*put_on_left_side]]

put_on_right_side:
  text: put the {thing} on the right side of the {place}, at {spot.point}
  words: put the {thing} on the right side of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_on_right_side {resting_toward: {object: thing, target: place, part: right}}]
  fallbacks: [evidence: [*put_on_right_side]]

put_in_middle:
  text: put the {thing} in the middle of the {place}, at {spot.point}
  words: put the {thing} in the middle of the {place.words}
  slots: {thing: verb.movable, place: verb.thing, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_in_middle {resting_toward: {object: thing, target: place, part: middle}}]
  fallbacks: [evidence: [*put_in_middle]]

put_on_tables_left:
  text: put the {thing} down on the left, at {spot.point}
  words: put the {thing} down on the left
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_on_tables_left {resting_toward: {object: thing, part: left}}]
  fallbacks: [evidence: [*put_on_tables_left]]

put_on_tables_right:
  text: put the {thing} down on the right, at {spot.point}
  words: put the {thing} down on the right
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_on_tables_right {resting_toward: {object: thing, part: right}}]
  fallbacks: [evidence: [*put_on_tables_right]]

put_in_tables_middle:
  text: put the {thing} down in the middle, at {spot.point}
  words: put the {thing} down in the middle
  slots: {thing: verb.movable, spot: free spot}
  needs: grasps
  evidence: [released: {object: thing}, &put_in_tables_middle {resting_toward: {object: thing, part: middle}}]
  fallbacks: [evidence: [*put_in_tables_middle]]

move:
  text: move the {thing} at {thing.point}
  words: move the {thing.words}
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing}, set_down: {object: thing}]

move_left:
  text: move the {thing} at {thing.point} to the left
  words: move the {thing.words} to the left
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: left}, set_down: {object: thing}]

move_right:
  text: move the {thing} at {thing.point} to the right
  words: move the {thing.words} to the right
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: right}, set_down: {object: thing}]

nudge_left:
  text: move the {thing} at {thing.point} slightly to the left
  words: move the {thing.words} slightly to the left
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: left, at_most: 3}, set_down: {object: thing}]

nudge_right:
  text: move the {thing} at {thing.point} slightly to the right
  words: move the {thing.words} slightly to the right
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: right, at_most: 3}, set_down: {object: thing}]

push_left:
  text: push the {thing} at {thing.point} to the left
  words: push the {thing.words} to the left
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: left}, slid: {object: thing}]

push_right:
  text: push the {thing} at {thing.point} to the right
  words: push the {thing.words} to the right
  slots: {thing: verb.thing}
  evidence: [moved: {object: thing, toward: right}, slid: {object: thing}]

push:
  text: push the {thing} at {thing.point}
  words: push the {thing.words}
  slots: {thing: verb.thing}
  evidence: [slid: {object: thing}]

push_to:
  text: push the {thing} at {thing.point} to the {place} at {place.point}
  words: push the {thing.words} to the {place.words}
  slots: {thing: verb.thing, place: verb.thing}
  evidence: [slid: {object: thing}, resting_on: {object: thing, target: place}]

touch:
  text: touch the {thing} at {thing.point}
  words: touch the {thing.words}
  slots: {thing: verb.thing}
  needs: hand
  evidence: [touched: {object: thing}]
  fallbacks: &leaves_no_trace [evidence: [judged: {changes: false}]]

press:
  text: press the {thing} at {thing.point}
  words: press the {thing.words}
  slots: {thing: verb.thing}
  needs: hand
  evidence: [pressed: {object: thing}]
  fallbacks: *leaves_no_trace

open:
  text: open the {thing} at {thing.point}
  words: open the {thing.words}
  slots: {thing: verb.thing}
  evidence: [opened: {object: thing}]

close:
  text: close the {thing} at {thing.point}
  words: close the {thing.words}
  slots: {thing: verb.thing}
  evidence: [closed: {object: thing}]

pour:
  text: pour the {thing} into the {place} at {place.point}
  words: pour the {thing} into the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: &tilted [tilted_over: {object: thing, target: place}]
  fallbacks: &by_a_word [evidence: [judged: {}]]

pour_over:
  text: pour the {thing} over the {place} at {place.point}
  words: pour the {thing} over the {place.words}
  slots: {thing: verb.movable, place: verb.thing}
  needs: grasps
  evidence: *tilted
  fallbacks: *by_a_word

# For a verb that gamma does not know.
unverified:
  text: "{words}"
  slots: {words: any words}
  evidence: [judged: {}]
