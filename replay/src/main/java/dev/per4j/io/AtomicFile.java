package dev.per4j.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** Replaces a file in one step: after a crash or a full disk, it is either the old or the new. */
public final class AtomicFile {
  /** What to write. */
  @FunctionalInterface
  public interface Content {
    /** Writes to a buffered stream, which it need not flush and may close. */
    void writeTo(OutputStream out) throws IOException;
  }

  private static final int MAX_LINKS = 40;

  /** A longer name might leave no room for the temporary file's suffix. */
  private static final int MAX_NAME = 60;

  private AtomicFile() {}

  /**
   * Writes a temporary file beside {@code file}, forces it to disk and renames it. Temporary files
   * that interrupted writes of the same file left behind are deleted, so of two writes at once the
   * earlier may fail. Missing folders are created, a symbolic link is followed, and a file that is
   * replaced keeps its permissions.
   */
  public static void write(Path file, Content content) throws IOException {
    // Saving is what a thread does after it was told to stop, and channels close if it has been.
    boolean interrupted = Thread.interrupted();
    try {
      replace(followLinks(file), content);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Unlike {@link Path#toRealPath}, also follows a link to a file that does not exist yet. */
  private static Path followLinks(Path file) throws IOException {
    Path target = file.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MAX_LINKS) {
        throw new FileSystemLoopException(file.toString());
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    return target;
  }

  private static void replace(Path target, Content content) throws IOException {
    boolean replacing = Files.exists(target);
    Path folder = target.getParent();
    if (folder == null || Files.isDirectory(target)) {
      throw new IOException(target + " is a folder, not a file");
    }
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    String name = target.getFileName().toString();
    String prefix = "." + (name.length() > MAX_NAME ? name.hashCode() : name) + ".";
    deleteLeftovers(folder, prefix);
    String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    Path temporary = folder.resolve(prefix + unique + ".tmp");
    boolean posix = Files.getFileAttributeView(folder, PosixFileAttributeView.class) != null;
    try {
      try (FileChannel channel = FileChannel.open(temporary, CREATE_NEW, WRITE)) {
        if (replacing && posix) {
          Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(target));
        }
        OutputStream out = leftOpen(channel, target);
        content.writeTo(out);
        out.flush();
        explaining(target, () -> channel.force(true));
      }
      Files.move(
          temporary, target, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(temporary);
    }
    if (posix) {
      // The rename is durable only once the folder is; Windows cannot open a folder.
      try (FileChannel channel = FileChannel.open(folder, READ)) {
        channel.force(true);
      }
    }
  }

  private static OutputStream leftOpen(FileChannel channel, Path target) {
    OutputStream raw =
        new FilterOutputStream(Channels.newOutputStream(channel)) {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            explaining(target, () -> out.write(bytes, offset, length));
          }

          @Override
          public void close() {}
        };
    return new BufferedOutputStream(raw, 1 << 16);
  }

  private interface Write {
    void run() throws IOException;
  }

  /** The system's own message for a full disk names no file. */
  private static void explaining(Path target, Write write) throws IOException {
    try {
      write.run();
    } catch (ClosedChannelException interrupted) {
      throw interrupted;
    } catch (IOException e) {
      throw new IOException(
          "cannot write %s: %s; make room on its disk, or choose another folder"
              .formatted(target, e.getMessage()),
          e);
    }
  }

  private static void deleteLeftovers(Path folder, String prefix) throws IOException {
    Pattern name = Pattern.compile(Pattern.quote(prefix) + "\\p{XDigit}{8}\\.tmp");
    try (DirectoryStream<Path> leftovers =
        Files.newDirectoryStream(folder, p -> name.matcher(p.getFileName().toString()).matches())) {
      for (Path leftover : leftovers) {
        Files.deleteIfExists(leftover);
      }
    }
  }
}
