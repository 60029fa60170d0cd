"""SAM 3 and Qwen3.5 beside transformers. It needs torch, transformers, peft and `gamma-probe`, and no ROS."""
