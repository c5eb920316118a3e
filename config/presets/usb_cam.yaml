# A plain camera, with usb_cam:
#   ros2 run usb_cam usb_cam_node_exe
attention:
  ros__parameters:
    camera: webcam
    image_topic: /image_raw
