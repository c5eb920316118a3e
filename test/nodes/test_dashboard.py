import subprocess
import sys

from nodes.graphs import PATIENCE, own_domain

from visual_memory_ros.dashboard.address import free_port

LATE_CALL = """
import sys, time
from http.client import HTTPConnection
import rclpy
from visual_memory_ros.nodes.dashboard import DashboardNode
from visual_memory_ros.ros.runtime import Life

rclpy.init(args=["--ros-args", "-p", f"port:={sys.argv[1]}"])
node = DashboardNode(Life("dashboard"))
while not node.health.details():
    time.sleep(0.01)
node.stopping.set()
node.destroy_node()
server = HTTPConnection("127.0.0.1", int(sys.argv[1]))
server.request("POST", "/call/list_labels", "{}", {"Content-Type": "application/json"})
print(server.getresponse().read().decode())
"""


def test_a_call_that_outlives_the_node_gets_a_reply_and_prints_no_traceback(tmp_path):
    with own_domain(tmp_path):
        words = [sys.executable, "-c", LATE_CALL, str(free_port(0))]
        result = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE)
    assert "the dashboard is stopping" in result.stdout
    assert "Traceback" not in result.stderr
