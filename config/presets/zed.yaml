# Stereolabs ZED, with zed-ros2-wrapper. If yours has no such image topic, give image_topic.
#   ros2 launch zed_wrapper zed_camera.launch.py camera_model:=zed2i
attention:
  ros__parameters:
    camera: rgbd
    image_topic: /zed/zed_node/rgb/color/rect/image
    depth_topic: /zed/zed_node/depth/depth_registered
