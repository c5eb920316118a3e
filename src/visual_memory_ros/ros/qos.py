"""The qualities of service that the topics use."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

FRAMES = QoSProfile(depth=5)
ANSWERS = QoSProfile(depth=10)
EVENTS = QoSProfile(depth=100)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For listeners that must never hold a publisher up."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
