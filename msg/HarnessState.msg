# All that the harness carries from one tick to the next.
Deferral[] deferred
Attempt[<=1] attempt
