# Luxonis OAK-D, with depthai-ros 2, which registers depth to colour by default:
#   ros2 launch depthai_ros_driver camera.launch.py
attention:
  ros__parameters:
    camera: rgbd
    image_topic: /oak/rgb/image_raw
    depth_topic: /oak/stereo/image_raw
