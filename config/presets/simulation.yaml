# The simulator node's stereo head, with the loop closed through its pan-tilt unit.
attention:
  ros__parameters:
    camera: stereo
    image_topic: simulator/left/image_raw
    right_topic: simulator/right/image_raw
pan_tilt:
  ros__parameters:
    joints: [pan, tilt]
    min_positions: [-1.2, -0.6]
    max_positions: [1.2, 0.6]
    max_speeds: [3.0, 3.0]
    command_type: joint_state
    command_topic: simulator/command
    joint_state_topic: simulator/joint_states
