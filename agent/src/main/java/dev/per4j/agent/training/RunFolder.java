package dev.per4j.agent.training;

import dev.per4j.gym.origin.Origin;
import dev.per4j.io.LockFile;
import dev.per4j.replay.ReplayBuffer;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The files of a run, whether a program or the command made it. It may be read while the run goes.
 *
 * @param path the folder
 */
public record RunFolder(Path path) {
  /** The CSV files. Each has the columns "step" and "return". */
  public enum Table {
    EPISODES,
    METRICS,
    EVALUATIONS
  }

  /** What a run's last ending means for the next start. */
  enum State {
    OPEN,
    SOLVED,
    FAILED_UNTRAINED
  }

  private static final byte[] BUFFER_MAGIC = "PER4JBUF".getBytes(StandardCharsets.US_ASCII);
  private static final String STATE = "state";
  private static final String SETTINGS = "settings";

  /** Returns the saved model's file. */
  public Path model() {
    return path.resolve("model.zip");
  }

  /** Returns where the command draws the run. */
  public Path learningCurve() {
    return path.resolve("learning-curve.png");
  }

  /** Returns the file that says how the run came out. The command writes it last. */
  public Path summaryFile() {
    return path.resolve("summary.json");
  }

  /** Returns a table's file. */
  public Path file(Table table) {
    return path.resolve(table.name().toLowerCase(Locale.ROOT) + ".csv");
  }

  /** Returns the checkpoint of a shard on this machine, numbered from 0. */
  public Path shard(int number) {
    return path.resolve("shard-" + number + ".bin");
  }

  Path checkpoint() {
    return path.resolve("checkpoint.bin");
  }

  Path tensorBoard() {
    return path.resolve("tensorboard");
  }

  /** A copy of the model that the run started from, if it was given one. */
  Path start() {
    return path.resolve("start.zip");
  }

  Path settingsFile() {
    return path.resolve("settings.json");
  }

  private Path planFile() {
    return path.resolve("run.json");
  }

  /** Returns whether a run has been planned or begun here. */
  public boolean holdsRun() {
    return Stream.of(planFile(), settingsFile(), LearnerFile.in(path)).anyMatch(Files::exists);
  }

  /** Returns the run's settings, or nothing if the folder holds no run. */
  public Optional<Settings> settings() throws IOException {
    Map<String, Object> values = Json.read(settingsFile());
    return values.isEmpty() ? plannedSettings() : Optional.of(toSettings(values, settingsFile()));
  }

  /** Refuses a settings.json that was edited, in a setting that cannot change. */
  Optional<Settings> settingsToGoOnWith() throws IOException {
    Optional<Settings> saved = settings();
    plannedSettings().ifPresent(planned -> saved.ifPresent(planned::resumedWith));
    return saved;
  }

  /** Returns the settings in run.json, which no user is expected to edit. */
  private Optional<Settings> plannedSettings() throws IOException {
    Map<String, Object> plan = plan();
    if (!(plan.get(SETTINGS) instanceof Map<?, ?> planned)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    // Until a run has begun, its plan has only what was given, and the rest is still to be chosen.
    if (Files.exists(settingsFile()) || Objects.equals(plan.get(Json.VERSION_KEY), 1)) {
      values.put(Json.VERSION_KEY, plan.get(Json.VERSION_KEY));
    }
    planned.forEach((name, value) -> values.put(name.toString(), value));
    return Optional.of(toSettings(values, planFile()));
  }

  private static Settings toSettings(Map<String, ? extends @Nullable Object> values, Path file)
      throws IOException {
    try {
      return Settings.builder().setAll(values).build();
    } catch (SettingException e) {
      throw new IOException(file + " is damaged: " + e.getMessage(), e);
    }
  }

  /**
   * Returns how the run was made, apart from its settings: "env" and where that runs, "task",
   * "network", and what else was noted. It is empty if nothing is known.
   */
  public Map<String, Object> notes() throws IOException {
    Map<String, Object> notes = plan();
    notes.keySet().removeAll(List.of(Json.VERSION_KEY, STATE, SETTINGS, "seed"));
    if (!notes.containsKey("task") && Files.exists(checkpoint())) { // As in format 1.
      try (DataInputStream in = Checkpointer.read(checkpoint())) {
        in.readInt(); // The version.
        notes.putAll(Setup.notesOf(Setup.readFacts(in)));
      }
    }
    return notes;
  }

  /** Returns the run's task, if it names one. */
  public Optional<Origin> origin() throws IOException {
    Map<String, Object> notes = plan();
    if (!(notes.get("env") instanceof String id)) {
      return Optional.empty();
    }
    Map<String, String> options = new LinkedHashMap<>();
    if (notes.get("options") instanceof Map<?, ?> map) {
      map.forEach((key, value) -> options.put(key.toString(), String.valueOf(value)));
    }
    List<?> wrappers = notes.get("wrappers") instanceof List<?> list ? list : List.of();
    return Optional.of(
        new Origin(
            id,
            notes.get("gym") instanceof String url ? url : null,
            options,
            wrappers.stream().map(String::valueOf).toList(),
            Objects.equals(notes.get("frames"), true)));
  }

  /** Returns the notes from which {@link #origin} reads that task. */
  public static Map<String, @Nullable Object> notesOf(Origin task) {
    Map<String, @Nullable Object> notes = new LinkedHashMap<>();
    notes.put("env", task.id());
    notes.put("gym", task.server());
    notes.put("options", task.options());
    notes.put("wrappers", task.wrappers());
    notes.put("frames", task.frames());
    return notes;
  }

  /**
   * Reads the run's buffer as its last checkpoint has it. Close it: one that the run kept on disk
   * takes a file in the system's temporary folder.
   */
  public ReplayBuffer buffer() throws IOException {
    var loader = ReplayBuffer.loader();
    if (settings().filter(run -> run.storage() == Settings.Storage.DISK).isPresent()) {
      loader.onDisk(FileUtils.getTempDirectory().toPath());
    }
    if (Files.exists(checkpoint())) {
      // What lies before it can be read only with the run's environment and network.
      try (DataInputStream in = Checkpointer.read(checkpoint())) {
        for (long seen = 0, next = in.read(); next >= 0; next = in.read()) {
          seen = seen << Byte.SIZE | next;
          if (seen == ByteBuffer.wrap(BUFFER_MAGIC).getLong()) {
            return loader.readFrom(
                new SequenceInputStream(new ByteArrayInputStream(BUFFER_MAGIC), in));
          }
        }
      }
    }
    throw new IOException(
        path + " has saved no buffer. A run on shards has one in each shard's checkpoint");
  }

  private Map<String, Object> plan() throws IOException {
    return !Files.exists(planFile()) && Files.exists(LearnerFile.in(path))
        ? LearnerFile.plan(this)
        : Json.read(planFile());
  }

  /**
   * Writes down what a run is to do, so that it can go on even if it is killed while it starts. A
   * {@link Trainer} keeps these notes, and adds its own.
   */
  public void plan(Map<String, ? extends @Nullable Object> notes, Settings settings)
      throws IOException {
    Map<String, @Nullable Object> plan = new LinkedHashMap<>(notes);
    plan.put("seed", settings.seed());
    plan.put(SETTINGS, settings.given());
    Json.write(planFile(), plan);
  }

  /** Returns columns of a table, with NaN for an empty cell; empty ones if any is missing. */
  public double[][] columns(Table table, String... names) throws IOException {
    List<List<String>> rows = CsvFile.read(file(table));
    boolean found = !rows.isEmpty() && rows.get(0).containsAll(List.of(names));
    double[][] columns = new double[names.length][found ? rows.size() - 1 : 0];
    for (int i = 0; found && i < names.length; i++) {
      int column = rows.get(0).indexOf(names[i]);
      for (int line = 1; line < rows.size(); line++) {
        columns[i][line - 1] = CsvFile.number(file(table), rows, line, column);
      }
    }
    return columns;
  }

  /** Returns how the run came out, or an empty map if it has no summary. */
  public Map<String, Object> summary() throws IOException {
    return Json.read(summaryFile());
  }

  /** Writes the run's result, and behind it how the run was made. */
  public void writeSummary(Map<String, ? extends @Nullable Object> result) throws IOException {
    Map<String, @Nullable Object> summary = new LinkedHashMap<>(result);
    summary.putAll(plan());
    summary.remove(STATE);
    Json.write(summaryFile(), summary);
  }

  /** Returns whether the run stopped because it was solved. More steps do not change such a run. */
  public boolean isSolved() throws IOException {
    Settings settings = settings().orElseGet(Settings.builder()::build);
    Double score = settings.solvedAt();
    boolean solved = Objects.equals(summary().get("solved"), true);
    double unknown = solved ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    return isSolved(settings, score == null ? unknown : score + settings.solvedMargin());
  }

  boolean isSolved(Settings settings, double passMark) throws IOException {
    Map<String, Object> plan = plan();
    if (plan.containsKey(STATE) || Objects.equals(plan.get(Json.VERSION_KEY), 2)) {
      return is(State.SOLVED);
    }
    // Format 1 shows it only by a last evaluation that went on to its confirmation, and passed.
    double[][] rows = columns(Table.EVALUATIONS, "episodes", "return");
    int last = rows[0].length - 1;
    return last >= 0 && rows[0][last] > settings.evaluationEpisodes() && rows[1][last] >= passMark;
  }

  /** Returns whether the run failed before its first update, so that another may replace it. */
  public boolean failedUntrained() throws IOException {
    return is(State.FAILED_UNTRAINED);
  }

  private boolean is(State state) throws IOException {
    return ValueType.word(state).equals(plan().get(STATE));
  }

  void mark(State state) throws IOException {
    Map<String, Object> plan = plan();
    plan.put(STATE, ValueType.word(state));
    Json.write(planFile(), plan);
  }

  /** Deletes the run if it has learned nothing: it failed before its first update, or its start. */
  public void discardUntrained() throws IOException {
    try (LockFile lock = LockFile.acquire(checkpoint(), "run")) {
      if (failedUntrained()
          || Stream.of(checkpoint(), model(), LearnerFile.in(path)).noneMatch(Files::exists)) {
        delete();
      }
    }
  }

  /** The plan goes last, since it says that the rest may go. */
  void delete() throws IOException {
    for (Table table : Table.values()) {
      Files.deleteIfExists(file(table));
    }
    FileUtils.deleteQuietly(tensorBoard().toFile());
    for (int shard = 0; Files.deleteIfExists(shard(shard)); ) {
      shard++;
    }
    for (Path file :
        List.of(model(), start(), learningCurve(), checkpoint(), settingsFile(), planFile())) {
      Files.deleteIfExists(file);
    }
  }
}
