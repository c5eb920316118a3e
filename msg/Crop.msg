# Attention's result. The images have one size, and are empty with nothing in view.

Target target
sensor_msgs/Image image       # bgr8: the pixels of the target's region, resized
sensor_msgs/Image hypothesis  # mono8: not zero where the figure may be, hand included
sensor_msgs/Image relief      # 32FC1: metres behind the object; NaN where unknown
