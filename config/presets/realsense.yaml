# RealSense, with realsense-ros. Without these two arguments it sends no registered depth:
#   ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true enable_sync:=true
attention:
  ros__parameters:
    camera: rgbd
    image_topic: /camera/camera/color/image_raw
    depth_topic: /camera/camera/aligned_depth_to_color/image_raw
