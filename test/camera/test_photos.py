import cv2
import numpy as np
import pytest
from cameras import difference, picture
from PIL import Image

from visual_memory_ros.camera.errors import PhotoError
from visual_memory_ros.camera.photos import LONGEST_SIDE, labelled_photos, read_photo

BGR = picture()
PHOTO = Image.fromarray(BGR[..., ::-1])
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
INSIDE = np.pad(np.ones((20, 30), bool), ((10, 18), (4, 30)))


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.JPG", "RGB"), ("é.png", "RGBA"), ("a.jpeg", "CMYK"), ("a.webp", "RGB"), ("a.tif", "RGB")],
)
def test_a_photo_is_the_same_however_it_is_saved(tmp_path, name, mode):
    PHOTO.convert(mode).save(tmp_path / name)
    bgr, mask = read_photo(tmp_path / name)
    assert difference(bgr, BGR) < 2.5
    assert mask is None


@pytest.mark.parametrize("pixels", [GREY, GREY * np.uint16(257), BGR * np.uint16(257)])
def test_grey_and_sixteen_bits_keep_their_brightness(tmp_path, pixels):
    cv2.imwrite(str(tmp_path / "a.png"), pixels)
    expected = BGR if pixels.ndim == 3 else np.dstack([GREY] * 3)
    assert np.array_equal(read_photo(tmp_path / "a.png")[0], expected)


def test_a_phones_photo_comes_upright_and_reduced(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    PHOTO.resize((4000, 3000)).transpose(Image.Transpose.ROTATE_90).save(
        tmp_path / "a.jpg", exif=exif
    )
    bgr, _ = read_photo(tmp_path / "a.jpg")
    assert LONGEST_SIDE <= bgr.shape[1] < 2 * LONGEST_SIDE
    assert difference(cv2.resize(bgr, PHOTO.size), BGR) < 2


def test_alpha_or_a_file_beside_the_photo_is_its_mask(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([BGR, INSIDE * np.uint8(255)]))
    PHOTO.save(tmp_path / "b.jpg")
    Image.fromarray(INSIDE).save(tmp_path / "b.mask.png")
    (photos,) = labelled_photos(tmp_path).values()
    assert [photo.name for photo in photos] == ["a.png", "b.jpg"]
    assert all(np.array_equal(read_photo(photo)[1], INSIDE) for photo in photos)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
def test_a_damaged_photo_is_named(tmp_path, suffix, share):
    file = tmp_path / f"bad{suffix}"
    PHOTO.save(file)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(PhotoError, match=f"bad{suffix}"):
        read_photo(file)


def test_a_photo_beyond_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 12000 12000 255 ")
    with pytest.raises(PhotoError, match="megapixels"):
        read_photo(tmp_path / "a.pgm")


def test_folders_are_labels_and_stray_files_are_passed_over(tmp_path):
    for name in (
        *("cafe\u0301/10.JPG", "cafe\u0301/9.jpg", "cafe\u0301/._9.jpg", "cafe\u0301/Thumbs.db"),
        *("mug/side/1.png", "mug/notes.txt", "empty/.DS_Store", "__MACOSX/1.jpg", "README.md"),
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "mug" / "loop").symlink_to(tmp_path / "mug")
    found = {label: [p.name for p in photos] for label, photos in labelled_photos(tmp_path).items()}
    assert found == {"caf\u00e9": ["9.jpg", "10.JPG"], "mug": ["1.png"]}
    with pytest.raises(PhotoError, match="holds no photos"):
        labelled_photos(tmp_path / "empty")
