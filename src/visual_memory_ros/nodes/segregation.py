"""The segregation node: `crop` in, `figure` out."""

from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.msg import Crop, Figure
from visual_memory_ros.nodes.images import image_message
from visual_memory_ros.nodes.qos import FRAMES
from visual_memory_ros.nodes.runtime import StageNode, run
from visual_memory_ros.nodes.stage_messages import target_of
from visual_memory_ros.nodes.worker import FrameWorker
from visual_memory_ros.segregation.parameters import SegregationParameters
from visual_memory_ros.segregation.stage import Segregation


class SegregationNode(StageNode):
    def __init__(self) -> None:
        super().__init__("segregation")
        self._stage = Segregation(self.declare(SegregationParameters))
        self._figures = self.create_publisher(Figure, "figure", FRAMES)
        self.create_subscription(Crop, "crop", FrameWorker(self, self._process).offer, FRAMES)

    def _process(self, crop: Crop) -> None:
        figure = Figure(target=crop.target)
        if crop.target.track_id:
            figure.image = crop.image
            figure.mask = image_message(self._stage.process(target_of(crop)))
        self._figures.publish(figure)
        self.health.count_frame(stamp_of(crop.target))


def main() -> None:
    run(SegregationNode)


if __name__ == "__main__":
    main()
