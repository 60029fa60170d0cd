# SAM 3 with the rules and the plan, which fits beside π0.5 on one 24 GB card. See docs/models.md.
/**:
  ros__parameters:
    detector: sam3
    writer: rules
    reasoner: plan
