package dev.per4j.datasets;

import dev.per4j.internal.Checks;
import dev.per4j.io.AtomicFile;
import dev.per4j.replay.EpisodeWriter;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.Schema;
import dev.per4j.replay.internal.Parts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a buffer's steps to a file, and adds a file's steps to a buffer. The file's extension
 * chooses between NumPy's {@code .npz} and CSV. Memory does not grow with the file.
 *
 * <p>A data set has one entry a step, with each episode's steps together and in order, under D4RL's
 * names: {@code observations}, {@code actions}, {@code rewards}, {@code next_observations}, {@code
 * terminals} and {@code timeouts}. Other fields keep their own names, and {@code exploratory} is
 * written if any step is. It holds no priorities.
 */
public final class Datasets {
  /**
   * The size of a data set. A buffer holds all of it at a capacity of {@code steps}, or of {@code
   * steps + episodes} if it stores frames.
   */
  public record Counts(long steps, long episodes) {}

  private Datasets() {}

  /**
   * Writes every step to a {@code .npz} or {@code .csv} file, which is replaced in one step.
   *
   * @throws IllegalArgumentException for another extension, or if two fields would share a name
   */
  public static Counts write(ReplayBuffer buffer, Path file) throws IOException {
    Export export = new Export(buffer);
    if (endsWith(file, ".csv")) {
      AtomicFile.write(file, out -> CsvOutput.write(export, out));
    } else if (endsWith(file, ".npz")) {
      AtomicFile.write(file, out -> NpzOutput.write(export, out, false));
    } else {
      throw Checks.refusal("the data set's file", "a .npz or a .csv", file);
    }
    return export.counts();
  }

  /** Writes a compressed {@code .npz} file, which takes far longer but suits pixels. */
  public static Counts writeCompressed(ReplayBuffer buffer, Path file) throws IOException {
    if (!endsWith(file, ".npz")) {
      throw Checks.refusal("a compressed data set's file", "a .npz", file);
    }
    Export export = new Export(buffer);
    AtomicFile.write(file, out -> NpzOutput.write(export, out, true));
    return export.counts();
  }

  /**
   * Adds a file's steps to a buffer as whole episodes, and leaves its open episodes alone.
   *
   * <p>Without {@code next_observations}, a step leads to the observation of the step after it. The
   * last step of an episode that did not terminate leads nowhere, and is left out.
   *
   * @throws IOException naming the place and the cause, if the file does not fit the buffer's
   *     fields or is damaged; the buffer is then as it was
   */
  public static Counts read(Path file, ReplayBuffer buffer) throws IOException {
    // An empty buffer can be emptied again, so only one with rows needs a trial first.
    EpisodeWriter writer = buffer.newWriter();
    Optional<Runnable> undo = Parts.of(buffer).store.wayBackToEmpty();
    if (undo.isEmpty()) {
      scan(file, buffer.schema(), buffer, null);
    }
    try {
      return scan(file, buffer.schema(), buffer, writer);
    } catch (IOException | RuntimeException e) {
      writer.endEpisode();
      undo.ifPresent(Runnable::run);
      throw e;
    }
  }

  /**
   * Reads a file through, and returns what {@link #read} would add to a buffer with these fields.
   *
   * @throws IOException as {@link #read} does
   */
  public static Counts check(Path file, Schema schema) throws IOException {
    return scan(file, schema, null, null);
  }

  private static Counts scan(
      Path file, Schema schema, @Nullable ReplayBuffer buffer, @Nullable EpisodeWriter writer)
      throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new NoSuchFileException(file.toString(), null, "there is no such file");
    }
    Table table = new Table(schema, schema.field(Table.EXPLORATORY).isEmpty());
    try (Input input = open(file, table)) {
      return new Import(table, input, buffer, writer).run();
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  private static Input open(Path file, Table table) throws IOException {
    if (endsWith(file, ".npz")) {
      return NpzInput.open(file, table);
    }
    if (Stream.of(".csv", ".tsv", ".txt").anyMatch(extension -> endsWith(file, extension))) {
      return CsvInput.open(file, table);
    }
    throw new IOException("a data set's name must end in .npz, .csv, .tsv or .txt");
  }

  private static boolean endsWith(Path file, String extension) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
  }
}
