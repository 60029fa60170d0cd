# GAMMA's configuration with Qwen3.5-0.8B. docs/models.md gives its needs, and how to name adapters.
/**:
  ros__parameters:
    detector: sam3
    writer: qwen
    reasoner: qwen
    qwen_model: Qwen/Qwen3.5-0.8B
