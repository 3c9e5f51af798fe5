package dev.per4j.examples.train;

import dev.per4j.agent.Policy;
import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.Setting;
import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Trainer;
import dev.per4j.examples.output.OutputFolder;
import dev.per4j.gym.origin.Origin;
import dev.per4j.internal.Checks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of every command that trains, and the run that they make. */
public final class RunOptions {
  @Mixin TaskOptions task;

  @Option(
      names = "--preset",
      paramLabel = "fast|zoo|none",
      description =
          "fast (the default) is tuned, and stops once the task is solved. zoo has the RL"
              + " Baselines3 Zoo's settings, and runs to the end. none has the defaults, also for a built-in task.")
  private @Nullable Preset preset;

  @Option(
      names = "--settings",
      paramLabel = "FILE",
      description = "Settings as JSON, as in a run's settings.json. Flags override them.")
  private @Nullable Path settingsFile;

  @Option(
      names = "--from",
      paramLabel = "RUN",
      description = "Start from that run's model and on its task, or from a model.zip.")
  private @Nullable Path from;

  @Option(
      names = "--prefill",
      paramLabel = "FILE",
      description = "Start the buffer with the steps of an .npz or CSV file.")
  private @Nullable Path prefill;

  @Option(
      names = "--demonstrations",
      paramLabel = "FILE",
      description = "Draw --demonstration-share of every batch from such a file's steps.")
  private @Nullable Path demonstrations;

  @Option(names = "--keep-going", description = "Short for --stop-when-solved false.")
  private boolean keepGoing;

  @Option(
      names = "--score-episodes",
      paramLabel = "N",
      description = "Episodes on which the saved model is scored. Default: 100.")
  @Nullable Integer scoreEpisodes;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "A new or empty folder for the results. Default: a new one under runs/.")
  @Nullable Path out;

  @Option(
      names = "--resume",
      description = "Go on with what is in --out. Only --steps, and where it runs, may change.")
  boolean resume;

  boolean madeFolder;

  Path folderToResume() {
    if (out == null) {
      throw new IllegalArgumentException("--resume needs --out DIR, the folder to go on with");
    }
    return out;
  }

  /** Returns the notes of the run to go on with, or none for a new run. */
  public Map<String, Object> savedNotes() throws IOException {
    return resume ? new RunFolder(folderToResume()).notes() : Map.of();
  }

  /** Returns the run that the command's options ask for, new or resumed. */
  public TrainingRun toRun(CommandSpec command) throws IOException {
    Map<String, String> flags = SettingFlags.given(command);
    Checks.atLeast("--score-episodes", Objects.requireNonNullElse(scoreEpisodes, 1), 1);
    if (resume) {
      var folder = new RunFolder(folderToResume());
      return new TrainingRun(resumedPlan(folder, flags), folder, this, command);
    }
    Plan plan = newPlan(flags);
    task.environments(plan.origin()); // Refuses an unknown task before a folder is made.
    if (out != null && new RunFolder(out).holdsRun()) {
      if (!new RunFolder(out).failedUntrained()) {
        throw new IllegalArgumentException(
            out + " already holds a run; go on with --resume, or choose another folder");
      }
      new RunFolder(out).discardUntrained();
    }
    madeFolder = out == null || !Files.exists(out);
    var folder = new RunFolder(OutputFolder.create(out, plan.origin().id()));
    return new TrainingRun(plan, folder, this, command);
  }

  Plan newPlan(Map<String, ? extends @Nullable Object> flags) throws IOException {
    Map<String, @Nullable Object> given = given(flags);
    Map<String, Path> files = files();
    Origin origin = task.over(from == null ? null : new RunFolder(from).origin().orElse(null));
    if (from != null) {
      for (Setting fixed : List.of(Setting.CONV, Setting.HIDDEN, Setting.DUELING)) {
        if (flags.containsKey(fixed.toString())) {
          throw new IllegalArgumentException("--from brings its network, so drop " + fixed.flag());
        }
      }
      int frames = Policy.load(modelOf(from)).task().frames();
      given.putIfAbsent(Setting.FRAME_STACK.toString(), Math.max(1, frames));
      origin = TaskOptions.withFrames(origin, frames > 0);
    }
    Preset chosen = Objects.requireNonNullElse(preset, Preset.FAST);
    Settings.Builder settings = chosen.settingsFor(origin.id());
    if (given.containsKey(Setting.SOLVED_AT.toString())) {
      settings.solvedMargin(0); // The preset's margin suits only the preset's score.
    }
    return new Plan(origin, chosen.toString(), settings.setAll(given).build(), files);
  }

  /** Returns the settings of the file, and over them those of the flags. */
  private Map<String, @Nullable Object> given(Map<String, ? extends @Nullable Object> flags)
      throws IOException {
    Map<String, @Nullable Object> given =
        settingsFile == null ? new LinkedHashMap<>() : Settings.read(settingsFile).given();
    if (keepGoing) {
      given.put(Setting.STOP_WHEN_SOLVED.toString(), false);
    }
    given.putAll(flags);
    return given;
  }

  private Map<String, Path> files() {
    Map<String, Path> files = new HashMap<>();
    files.put(Plan.FROM, from == null || resume ? from : modelOf(from));
    files.put(Plan.PREFILL, prefill);
    files.put(Plan.DEMONSTRATIONS, demonstrations);
    files.values().removeIf(Objects::isNull);
    files.forEach(
        (option, file) -> {
          if (!resume && !Files.isRegularFile(file)) {
            throw new IllegalArgumentException("--" + option + ": there is no file " + file);
          }
        });
    return files;
  }

  /** Takes a run's folder, or a model's file. */
  public static Path modelOf(Path run) {
    Path model = Files.isDirectory(run) ? new RunFolder(run).model() : run;
    if (!Files.isRegularFile(model)) {
      throw new IllegalArgumentException(run + " is not a run's folder with a model.zip");
    }
    return model;
  }

  /** Refuses options that contradict a saved run. */
  Plan resumedPlan(RunFolder folder, Map<String, ? extends @Nullable Object> flags)
      throws IOException {
    Settings saved = Trainer.savedSettings(folder.path()).orElse(null);
    if (saved == null) {
      throw new IllegalArgumentException(
          folder.path() + " holds no run to go on with; start one without --resume");
    }
    Origin was = task.of(folder);
    Origin origin = folder.origin().isPresent() ? task.over(was) : was;
    TaskOptions.checkSame(was, origin);
    Map<String, Object> notes = folder.notes();
    if (notes.containsKey("source")) {
      throw new IllegalArgumentException(
          "a program gave this run its own source of batches, so only that program can go on");
    }
    String savedPreset = notes.get("preset") instanceof String name ? name : null;
    if (preset != null && !preset.toString().equals(savedPreset)) {
      throw new IllegalArgumentException(
          "the run has --preset %s, not %s"
              .formatted(Objects.requireNonNullElse(savedPreset, "none"), preset));
    }
    Map<String, Path> files = new HashMap<>();
    for (String option : Plan.FILES) {
      if (notes.get(option) instanceof String file) {
        files.put(option, Path.of(file));
        refuseOtherFile(option, Path.of(file));
      } else if (files().containsKey(option)) {
        throw new IllegalArgumentException("the run was begun without --" + option);
      }
    }
    Settings settings = saved.resumedWith(Settings.builder().setAll(given(flags)).build());
    return new Plan(origin, savedPreset, settings, files);
  }

  /** A file that is gone, or was named from another folder, cannot be compared. */
  private void refuseOtherFile(String option, Path saved) throws IOException {
    Path given = files().getOrDefault(option, saved);
    Path file = Files.isDirectory(given) ? new RunFolder(given).model() : given;
    if (Files.exists(saved) && Files.exists(file) && Files.mismatch(saved, file) >= 0) {
      throw new IllegalArgumentException(
          "the run has --%s %s, not %s".formatted(option, saved, given));
    }
  }
}
