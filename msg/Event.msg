# One thing that happened. Each kind says which fields it fills.
# objects: all that are there as the episode begins.
uint32 KIND_INITIAL_SCENE=0
# objects: all that are there as the execution follows a demonstration.
uint32 KIND_EXECUTION_BEGINS=1
# step, plan_step.
uint32 KIND_COMPLETED=2
# step.
uint32 KIND_DEMONSTRATED=3
# objects: the cover, then what it hides.
uint32 KIND_COVERED=4
# objects: the object where it came to rest, then all that it hides. origin.
uint32 KIND_MOVED=5
# objects: one that is new, or in view again.
uint32 KIND_APPEARED=6
# objects: one, where it last was.
uint32 KIND_VANISHED=7
# objects: the one that the fingers did not take. plan_step: the step that is still due.
uint32 KIND_MISSED=8
# objects: the one that left the hand too soon. plan_step: the step that is due again.
uint32 KIND_DROPPED=9
# objects: a doubt's subject, then its candidates.
uint32 KIND_UNCERTAIN=10
# objects: a doubt's subject, then the candidate that the operator chose.
uint32 KIND_ANSWERED=11
# objects: those in the open, where the picture shows them now.
uint32 KIND_CAMERA_MOVED=12
# objects: the one that the hand took in place of the step's own. plan_step: the step that is still due.
uint32 KIND_TOOK_ANOTHER=13
# objects: one that is no longer where a step put it. plan_step: from here on, the steps with it are due again.
uint32 KIND_DISPLACED=14
# objects: one that an earlier line wrongly had under a cover, then that cover. plan_step: the lift that is due again, if any.
uint32 KIND_RETRACTED=15
# objects: a fixture that is in plain view, with nothing in it.
uint32 KIND_EMPTY=16
# objects: one that rests on or in another, then that other.
uint32 KIND_RESTING=17
# An instruction that is to follow the present one. step: its `sentence` is the operator's words.
uint32 KIND_TOLD=18
# What the plan begins anew from: a correction, or an instruction once the last was finished. step: as for KIND_TOLD.
# objects: what the hand holds, if anything.
uint32 KIND_REDIRECTED=19
# A question, or words that were not understood. The line's text has the reply. step: as for KIND_TOLD.
uint32 KIND_REPLIED=20

uint32 kind
Object[] objects
Pixel[<=1] origin
Step[<=1] step
uint32[<=1] plan_step
