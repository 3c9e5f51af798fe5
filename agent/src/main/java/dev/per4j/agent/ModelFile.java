package dev.per4j.agent;

import dev.per4j.agent.internal.network.Network;
import dev.per4j.agent.internal.network.NetworkFile;
import dev.per4j.agent.internal.network.Standalone;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.primitives.Floats;

/**
 * A saved model.
 *
 * @param network as it was trained
 * @param head null if plain DL4J saved the file
 */
record ModelFile(Network network, @Nullable Head head) {
  private static final int VERSION = 2;

  static void write(QFunction function, Path file, boolean withUpdater) throws IOException {
    Task task = function.task();
    Scaling scaling = task.scaling();
    Map<String, Object> notes = new LinkedHashMap<>();
    notes.put("version", VERSION);
    notes.put("shape", task.shape());
    notes.put("actions", task.actions());
    notes.put("frames", task.frames());
    notes.put("masked", task.masked());
    notes.put("centers", scaling.centers());
    notes.put("scales", scaling.scales());
    notes.put("valueScale", scaling.valueScale());
    notes.put("dueling", function.head.dueling());
    var whole = new Standalone(function.network());
    if (scaling.size() > 0) {
      whole.scaleInputs(function.engine.inputShape(), scaling.centers(), scaling.scales());
    }
    if (!function.head.isIdentity()) {
      whole.mapOutputs(function.head::valuesOf, function.head.outputs(), task.actions());
    }
    NetworkFile.write(file, whole, notes, withUpdater);
  }

  static <T> T read(Path file, boolean withUpdater, Function<ModelFile, T> use) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, "the model " + file, withUpdater, use);
    } catch (NoSuchFileException e) {
      throw new NoSuchFileException(file.toString(), null, "there is no such model file");
    }
  }

  static <T> T read(InputStream in, boolean withUpdater, Function<ModelFile, T> use)
      throws IOException {
    Objects.requireNonNull(in, "the stream is null; is the resource's name right?");
    return read(in, "the model", withUpdater, use);
  }

  private static <T> T read(
      InputStream in, String name, boolean withUpdater, Function<ModelFile, T> use)
      throws IOException {
    try {
      NetworkFile saved = NetworkFile.read(in, withUpdater, VERSION);
      Head head = saved.notes().isEmpty() ? null : head(saved.notes());
      return use.apply(new ModelFile(saved.network(), head));
    } catch (IOException | RuntimeException e) {
      throw new IOException("cannot load " + name + ": " + e.getMessage(), e);
    }
  }

  QFunction function() {
    return QFunction.of(network, head != null ? head : new Head(guess(), false), false, 1);
  }

  private static Head head(Map<String, Object> notes) {
    Number valueScale = as(notes.getOrDefault("valueScale", 1), "valueScale", Number.class);
    var task =
        new Task(
            numbers(notes, "shape").stream().map(Number::intValue).toList(),
            note(notes, "actions", Integer.class),
            note(notes, "frames", Integer.class),
            note(notes, "masked", Boolean.class),
            Scaling.of(
                    Floats.toArray(numbers(notes, "centers")),
                    Floats.toArray(numbers(notes, "scales")))
                .withValueScale(valueScale.floatValue()));
    return new Head(task, note(notes, "dueling", Boolean.class));
  }

  /** Works out the task of a dense network that plain DL4J saved. */
  private Task guess() {
    Layer last = network.lastLayer();
    if (network.layers().get(0).conf().getLayer() instanceof DenseLayer first
        && last != null
        && last.conf().getLayer() instanceof FeedForwardLayer output) {
      return Task.of((int) first.getNIn(), (int) output.getNOut());
    }
    throw new IllegalArgumentException(
        "it does not say what it observes; use Dqn.builder(Networks.load(file), task)");
  }

  private static List<Number> numbers(Map<String, Object> notes, String name) {
    List<?> list = note(notes, name, List.class);
    return list.stream().map(element -> as(element, name, Number.class)).toList();
  }

  private static <T> T note(Map<String, Object> notes, String name, Class<T> type) {
    return as(notes.get(name), name, type);
  }

  private static <T> T as(@Nullable Object value, String name, Class<T> type) {
    if (value == null || !type.isInstance(value)) {
      throw new IllegalArgumentException("its note of " + name + " is damaged: " + value);
    }
    return type.cast(value);
  }
}
