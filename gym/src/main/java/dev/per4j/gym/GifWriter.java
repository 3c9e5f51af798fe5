package dev.per4j.gym;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.FileImageOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams a looping GIF through ImageIO to a scratch file, which takes the real one's place at the
 * end. It writes only the rectangle that has changed: ImageIO chooses a palette pixel by pixel, and
 * takes seven times as long for whole pictures of CartPole.
 */
final class GifWriter implements Closeable {
  private static final String FORMAT = "javax_imageio_gif_image_1.0";

  private final ImageWriter writer = ImageIO.getImageWritersByFormatName("gif").next();
  private final Path file;
  private final Path scratch;
  private final FileImageOutputStream out;
  private @Nullable BufferedImage previous;
  private boolean broken;
  private boolean closed;

  GifWriter(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException("cannot write a film to " + file + ", which is a folder");
    }
    this.file = file;
    scratch = file.toAbsolutePath().resolveSibling("." + UUID.randomUUID() + ".gif");
    try {
      Path folder = scratch.resolveSibling("");
      if (!Files.isDirectory(folder)) { // Java 17 would refuse a link to one.
        Files.createDirectories(folder);
      }
      out = new FileImageOutputStream(scratch.toFile());
    } catch (IOException e) {
      throw failure(file, e);
    }
    scratch.toFile().deleteOnExit();
    writer.setOutput(out);
    writer.prepareWriteSequence(null);
  }

  void add(BufferedImage picture, int hundredths) throws IOException {
    var whole = new Rectangle(picture.getWidth(), picture.getHeight());
    BufferedImage current = copy(picture, whole);
    Rectangle part = previous == null ? whole : changed(previous, current);
    try {
      writer.writeToSequence(
          new IIOImage(copy(current, part), null, metadata(part, hundredths)), null);
    } catch (IOException e) {
      broken = true;
      throw failure(file, e);
    }
    previous = current;
  }

  private static BufferedImage copy(BufferedImage image, Rectangle part) {
    var copy = new BufferedImage(part.width, part.height, BufferedImage.TYPE_INT_RGB);
    Graphics2D pen = copy.createGraphics();
    pen.drawImage(image, -part.x, -part.y, Color.WHITE, null);
    pen.dispose();
    return copy;
  }

  private static Rectangle changed(BufferedImage before, BufferedImage after) {
    int width = before.getWidth();
    if (after.getWidth() != width || after.getHeight() != before.getHeight()) {
      throw new IllegalArgumentException(
          "a film's pictures must have one size, but %s x %s follows %s x %s"
              .formatted(after.getWidth(), after.getHeight(), width, before.getHeight()));
    }
    int[] old = ((DataBufferInt) before.getRaster().getDataBuffer()).getData();
    int[] now = ((DataBufferInt) after.getRaster().getDataBuffer()).getData();
    var part = new Rectangle(0, 0, -1, -1);
    for (int i = 0; i < now.length; i++) {
      if (now[i] != old[i]) {
        part.add(i % width, i / width);
      }
    }
    // Those were the pixels' corners. An unchanged picture still needs one pixel for its delay.
    return new Rectangle(part.x, part.y, Math.max(part.width, 0) + 1, Math.max(part.height, 0) + 1);
  }

  private IIOMetadata metadata(Rectangle part, int hundredths) throws IOException {
    var root = new IIOMetadataNode(FORMAT);
    root.appendChild(
        node(
            "ImageDescriptor",
            Map.of(
                "imageLeftPosition",
                part.x,
                "imageTopPosition",
                part.y,
                "imageWidth",
                part.width,
                "imageHeight",
                part.height,
                "interlaceFlag",
                "FALSE")));
    root.appendChild(
        node(
            "GraphicControlExtension",
            Map.of(
                "disposalMethod",
                "doNotDispose",
                "delayTime",
                hundredths,
                "userInputFlag",
                "FALSE",
                "transparentColorFlag",
                "FALSE",
                "transparentColorIndex",
                0)));
    if (previous == null) {
      var loop =
          node(
              "ApplicationExtension",
              Map.of("applicationID", "NETSCAPE", "authenticationCode", "2.0"));
      loop.setUserObject(new byte[] {1, 0, 0});
      root.appendChild(new IIOMetadataNode("ApplicationExtensions")).appendChild(loop);
    }
    var type = ImageTypeSpecifier.createFromBufferedImageType(BufferedImage.TYPE_INT_RGB);
    IIOMetadata metadata = writer.getDefaultImageMetadata(type, null);
    metadata.setFromTree(FORMAT, root);
    return metadata;
  }

  private static IIOMetadataNode node(String name, Map<String, ?> attributes) {
    var node = new IIOMetadataNode(name);
    attributes.forEach((key, value) -> node.setAttribute(key, value.toString()));
    return node;
  }

  /**
   * A full disk gives a plain IOException. Of the other kinds, only the name may tell the cause.
   */
  static IOException failure(Path file, IOException e) {
    Throwable cause = e.getCause() == null ? e : e.getCause();
    String reason =
        cause.getClass() == IOException.class
            ? cause.getMessage() + "; make room on its disk, or choose another folder"
            : cause.toString();
    return new IOException("cannot write " + file + ": " + reason, e);
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try {
      try (out) {
        if (previous == null || broken) {
          return;
        }
        writer.endWriteSequence();
      }
      Files.move(scratch, file, ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure(file, e);
    } finally {
      writer.dispose();
      Files.deleteIfExists(scratch);
    }
  }
}
