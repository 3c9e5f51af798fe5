package dev.per4j.gym;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadataNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilmTest {
  @TempDir Path dir;

  /** Returns what a viewer shows after each of the file's images. */
  private static List<int[]> watch(Path gif) throws IOException {
    ImageReader reader = ImageIO.getImageReadersByFormatName("gif").next();
    try (var in = ImageIO.createImageInputStream(gif.toFile())) {
      reader.setInput(in);
      var screen =
          new BufferedImage(reader.getWidth(0), reader.getHeight(0), BufferedImage.TYPE_INT_RGB);
      List<int[]> shown = new ArrayList<>();
      for (int i = 0; i < reader.getNumImages(true); i++) {
        var tree =
            (IIOMetadataNode) reader.getImageMetadata(i).getAsTree("javax_imageio_gif_image_1.0");
        var place = (IIOMetadataNode) tree.getElementsByTagName("ImageDescriptor").item(0);
        int left = Integer.parseInt(place.getAttribute("imageLeftPosition"));
        int top = Integer.parseInt(place.getAttribute("imageTopPosition"));
        screen.getGraphics().drawImage(reader.read(i), left, top, null);
        shown.add(pixels(screen));
      }
      return shown;
    }
  }

  private static int[] pixels(BufferedImage image) {
    return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
  }

  private static Environment withoutPictures(Space space, byte... frame) {
    return new Wrapper(new CartPole()) {
      @Override
      public Space observationSpace() {
        return space;
      }

      @Override
      public byte[] frame() {
        return frame;
      }

      @Override
      public Optional<BufferedImage> picture() {
        return Optional.empty();
      }
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"CartPole-v1", "MountainCar-v0", "Acrobot-v1", "BitFlip-10", "Maze-9"})
  void fileShowsEveryPictureOfEveryEpisode(String id) throws IOException {
    Path gif = dir.resolve("new folder/film.gif");
    List<int[]> expected = new ArrayList<>();
    try (var film = new Film(Environments.builtIn(id), gif)) {
      for (int step = 0; step < 8; step++) {
        Object unused = step % 4 == 0 ? film.reset(step) : film.step(step % 2);
        expected.add(pixels(film.picture().orElseThrow()));
      }
    }
    List<int[]> shown = watch(gif);
    assertThat(shown).hasSameSizeAs(expected);
    assertThat(shown.get(3)).isNotEqualTo(shown.get(4));
    for (int i = 0; i < shown.size(); i++) {
      int worst = 0;
      for (int p = 0; p < shown.get(i).length; p++) {
        for (int shift = 0; shift < 24; shift += 8) {
          worst =
              Math.max(
                  worst,
                  Math.abs((shown.get(i)[p] >> shift & 255) - (expected.get(i)[p] >> shift & 255)));
        }
      }
      assertThat(worst).as("what a palette of 256 colours may change").isLessThan(32);
    }
    assertThat(gif.getParent().toFile().list()).containsExactly("film.gif");
  }

  @ParameterizedTest
  @CsvSource({"1, 0xC8C8C8", "3, 0xC80000", "2, 0xC83C3C"})
  void framesAreShownEnlarged(int channels, int color) throws IOException {
    byte[] frame = new byte[2 * channels];
    frame[1] = (byte) 200;
    try (var film =
        new Film(withoutPictures(Space.frame(channels, 1, 2), frame), dir.resolve("f.gif"))) {
      film.reset();
    }
    int[] shown = watch(dir.resolve("f.gif")).get(0);
    assertThat(shown.length).isEqualTo(320 * 160);
    assertThat(List.of(shown[159] & 0xFFFFFF, shown[160] & 0xFFFFFF)).containsExactly(0, color);
  }

  @Test
  void fullDiskIsExplainedAsForOtherFiles() {
    var full = new IIOException("I/O error", new IOException("No space left on device"));
    assertThat(GifWriter.failure(Path.of("f.gif"), full))
        .hasMessage(
            "cannot write f.gif: No space left on device; make room on its disk, or choose another folder");
  }

  @Test
  void taskWithoutPicturesLeavesAnEarlierFilmAlone() throws IOException {
    Path gif = Files.writeString(dir.resolve("film.gif"), "earlier");
    try (var film = new Film(withoutPictures(Space.box(4)), gif)) {
      assertThatIllegalArgumentException()
          .isThrownBy(film::reset)
          .withMessageContaining("implement picture()");
    }
    assertThat(gif).hasContent("earlier");
    assertThat(dir.toFile().list()).containsExactly("film.gif");
    assertThatIOException()
        .isThrownBy(() -> new Film(new CartPole(), gif.resolve("inner.gif")))
        .withMessageContaining("inner.gif");
  }
}
