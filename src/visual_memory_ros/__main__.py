from visual_memory_ros.cli.main import main

main(prog_name="visual-memory")
