"""What the tests and the benchmarks put around gamma: recordings, a drawn scene, the graph and an rclpy client."""
