# How each verb of the library is said, and what it needs of the hand. docs/parameters.md describes the keys.
pick_up:
  wordings:
    - verbs: [pick up, pickup, pick, take, take up, grab, grasp, get, lift, lift up, raise, fetch, hold, pick out]
  before: empty
  after: full

lift_cover:
  wordings: [{verbs: [uncover, reveal, unhide]}]
  before: empty
  after: full
  like: [pick_up]

remove:
  wordings: [{verbs: &take_away [remove, take off, take out, take away, lift off, lift out, get out, unhang, unhook]}]
  before: empty
  after: full

take_from:
  wordings:
    - verbs: &take [take, remove, pick, pick up, pick out, lift, lift up, get, grab, fetch, move, pull, take off,
                    take out, take away, lift off, lift out, get out, pull out, unhang, unhook]
      links: [from, from the top of, from top of, from on top of]
  target: thing
  before: empty
  after: full

take_off:
  wordings: [{verbs: *take, links: [off, off of, off from, off the top of]}]
  target: thing
  before: empty
  after: full

take_out:
  wordings: [{verbs: *take, links: [out of, out from, from inside, from inside of, from within]}]
  target: thing
  before: empty
  after: full

put_on:
  wordings:
    - verbs: &put [put, place, set, lay, drop, position, leave, deposit, put down, set down, lay down, place down,
                   put back, place back, set back, return, reposition]
      links: &on [on, onto, on to, upon]
    - verbs: &move [move, transfer, shift, bring, carry, relocate, move back, bring back, move over]
      links: [onto, on to]
  target: thing
  before: full
  after: empty

put_on_top:
  wordings:
    - {verbs: *put, links: &on_top [atop, on top of, ontop of, on the top of, onto the top of]}
    - {verbs: *move, links: [on top of, to the top of]}
  target: thing
  before: full
  after: empty
  like: [put_on]

put_in:
  wordings:
    - verbs: *put
      links: &in [in, into, in to, inside, inside of, within]
    - verbs: [insert, pack, store, stow, load, throw, throw away, toss, put away, stack, nest]
      links: *in
    - verbs: *move
      links: [into, in to, inside]
  target: thing
  before: full
  after: empty

put_to:
  wordings:
    - {verbs: *move, links: [to]}
    - {verbs: [take, take back, put, put back, return, add], links: [to]}
  target: thing
  before: full
  after: empty
  like: [put_on, put_in]

put_on_table:
  wordings:
    - {verbs: *put, links: *on, on_bench: true}
    - {verbs: *put, links: *on_top, on_bench: true}
    - {verbs: *move, links: [to, onto], on_bench: true}
  before: full
  after: empty

put_down:
  wordings: [{verbs: [put down, set down, lay down, place down, drop, release, let go, let go of]}]
  before: full
  after: empty

put_aside:
  wordings: [{verbs: [put aside, set aside, move aside]}]
  before: full
  after: empty

put_back:
  wordings: [{verbs: [put back, place back, set back, move back, bring back, return, restore]}]
  target: former
  before: full
  after: empty

# As in "put the cube where the cup was".
put_at:
  wordings: [{verbs: *put, links: [where]}, {verbs: *move, links: [where]}]
  target: former
  before: full
  after: empty

put_beside:
  wordings:
    - {verbs: *put, links: &beside [next to, beside, near, near to, by, close to, alongside, adjacent to]}
    - {verbs: *move, links: *beside}
  target: thing
  before: full
  after: empty

put_left_of:
  wordings:
    - {verbs: *put, links: &left_of [left of, to the left of, on the left of, at the left of]}
    - {verbs: *move, links: *left_of}
  target: thing
  before: full
  after: empty

put_right_of:
  wordings:
    - {verbs: *put, links: &right_of [right of, to the right of, on the right of, at the right of]}
    - {verbs: *move, links: *right_of}
  target: thing
  before: full
  after: empty

put_in_front_of:
  wordings:
    - {verbs: *put, links: &in_front_of [in front of, infront of]}
    - {verbs: *move, links: *in_front_of}
  target: thing
  before: full
  after: empty

put_behind:
  wordings: [{verbs: *put, links: [behind]}, {verbs: *move, links: [behind]}]
  target: thing
  before: full
  after: empty

put_on_left_side:
  wordings:
    - {verbs: *put, links: &left_side [on the left side of, to the left side of, at the left side of, on the left hand side of]}
    - {verbs: *move, links: &to_left_side [to the left side of, to the left hand side of]}
  target: thing
  before: full
  after: empty

put_on_right_side:
  wordings:
    - {verbs: *put, links: &right_side [on the right side of, to the right side of, at the right side of, on the right hand side of]}
    - {verbs: *move, links: &to_right_side [to the right side of, to the right hand side of]}
  target: thing
  before: full
  after: empty

put_in_middle:
  wordings:
    - verbs: *put
      links: &middle [in the middle of, in the center of, in the centre of, at the center of, at the centre of,
                      on the center of, on the centre of]
    - {verbs: *move, links: &to_middle [to the middle of, to the center of, to the centre of]}
  target: thing
  before: full
  after: empty

put_on_tables_left:
  wordings:
    - {verbs: *put, links: *left_side, on_bench: true}
    - {verbs: *put, links: *left_of, on_bench: true}
    - {verbs: *move, links: *to_left_side, on_bench: true}
    - {verbs: *move, links: *left_of, on_bench: true}
    - {verbs: *put, links: [on the left, on the left side]}
  before: full
  after: empty

put_on_tables_right:
  wordings:
    - {verbs: *put, links: *right_side, on_bench: true}
    - {verbs: *put, links: *right_of, on_bench: true}
    - {verbs: *move, links: *to_right_side, on_bench: true}
    - {verbs: *move, links: *right_of, on_bench: true}
    - {verbs: *put, links: [on the right, on the right side]}
  before: full
  after: empty

put_in_tables_middle:
  wordings:
    - {verbs: *put, links: *middle, on_bench: true}
    - {verbs: *move, links: *to_middle, on_bench: true}
    - {verbs: *move, links: [to the middle, to the center, to the centre]}
  before: full
  after: empty

stack:
  wordings:
    - {verbs: &stack [stack, stack up, pile, pile up]}
    - {verbs: *stack, links: *on}
    - {verbs: *stack, links: *on_top}
  target: thing
  before: full
  after: empty
  like: [put_on]

swap:
  wordings:
    - verbs: [swap, exchange, switch, interchange, swap the positions of, swap the places of, exchange the positions of,
              exchange the places of, switch the positions of, switch the places of, swap around, swap over, swap back]
    - {verbs: [swap, exchange, switch, interchange], links: [with, for]}
  target: thing
  before: empty
  after: empty

cover:
  wordings:
    - {verbs: [cover, cover up, hide], target_first: true}
    - {verbs: [cover, cover up, hide], links: [with, using], target_first: true}
    - {verbs: [hide], links: [under, beneath, underneath], target_first: true}
    - {verbs: *put, links: [over]}
  target: thing
  before: full
  after: empty
  like: [put_on]

move:
  wordings: [{verbs: [move, shift, reposition, relocate]}]
  after: empty

move_left:
  wordings:
    - verbs: &shift [move, shift, bring, put, place, reposition]
      links: &left [left, leftwards, to the left, to the left side, towards the left, from right to left,
                    from the right to the left]
  after: empty

move_right:
  wordings:
    - verbs: *shift
      links: &right [right, rightwards, to the right, to the right side, towards the right, from left to right,
                     from the left to the right]
  after: empty

nudge_left:
  wordings:
    - verbs: *shift
      links: [slightly left, slightly to the left, to the left slightly, a little to the left, a bit to the left]
    - {verbs: [slightly move, nudge], links: *left}
  after: empty

nudge_right:
  wordings:
    - verbs: *shift
      links: [slightly right, slightly to the right, to the right slightly, a little to the right, a bit to the right]
    - {verbs: [slightly move, nudge], links: *right}
  after: empty

push:
  wordings: [{verbs: &push [push, slide, shove, drag]}]
  before: empty

push_left:
  wordings: [{verbs: *push, links: *left}]
  before: empty

push_right:
  wordings: [{verbs: *push, links: *right}]
  before: empty

push_to:
  wordings: [{verbs: *push, links: [to, onto, on to, into]}]
  target: thing
  before: empty

touch:
  wordings: [{verbs: [touch, tap, tap on, poke]}]

press:
  wordings:
    - {verbs: [press, press on, press down, press down on, click, click on]}
    - {verbs: [push, push on, push down, hit], nouns: [button, buttons, key, keys]}

open:
  wordings: [{verbs: [open, open up, pull open, slide open, push open]}]
  before: empty

close:
  wordings: [{verbs: [close, shut, close up, push shut, push closed, slide shut, slide closed]}]
  before: empty

pour:
  wordings: [{verbs: &pour [pour, pour out, empty, empty out, tip], links: [into, in, in to, inside]}]
  target: thing
  before: full

pour_over:
  wordings: [{verbs: *pour, links: [over, onto, on, on to]}]
  target: thing
  before: full
  like: [pour]
