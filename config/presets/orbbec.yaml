# Orbbec, with OrbbecSDK_ROS2. Take your model's launch file, and have it register depth:
#   ros2 launch orbbec_camera gemini_330_series.launch.py depth_registration:=true
attention:
  ros__parameters:
    camera: rgbd
    image_topic: /camera/color/image_raw
    depth_topic: /camera/depth/image_raw
