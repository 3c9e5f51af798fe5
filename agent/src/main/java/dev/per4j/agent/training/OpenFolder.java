package dev.per4j.agent.training;

import dev.per4j.agent.Policy;
import dev.per4j.agent.training.RunFolder.State;
import dev.per4j.agent.training.RunFolder.Table;
import dev.per4j.io.AtomicFile;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's folder while a trainer holds its lock: it starts or resumes the run, and saves it. */
final class OpenFolder {
  final Run run;
  final Checkpointer checkpoints;

  /** None for a solved run, whose files stay as they are. */
  final List<Recorder> recorders;

  private final RunFolder folder;
  private final boolean solved;

  OpenFolder(RunFolder folder, Duration interval, Settings given, Parts parts) throws IOException {
    this.folder = folder;
    checkpoints = Checkpointer.open(folder.checkpoint(), interval);
    parts.resources().push(checkpoints::close);
    refuseStrayFiles();
    run = folder.failedUntrained() ? resumeOrReplace(given, parts) : resume(given, parts);
    solved = folder.isSolved(run.settings, run.examiner.passMark);
    if (solved) {
      run.examiner.markSolved();
      recorders = List.of();
      return;
    }
    Map<String, @Nullable Object> notes = new LinkedHashMap<>(run.setup.notes);
    folder.notes().forEach(notes::putIfAbsent);
    notes.putAll(parts.notes());
    Map<String, @Nullable Object> all = run.settings.toMap();
    folder.plan(notes, Settings.builder().setAll(all).build());
    Json.write(folder.settingsFile(), all);
    Path start = parts.start();
    if (start != null && !Files.exists(folder.start())) {
      AtomicFile.write(folder.start(), out -> Files.copy(start, out));
    }
    if (run.step() < run.settings.steps()) {
      keepClosingModel();
      Files.deleteIfExists(folder.summaryFile());
    }
    recorders = List.of(new RunTables(folder, run.mark()), new TensorBoard(folder, run.mark()));
    recorders.forEach(parts.resources()::push);
  }

  /** The closing evaluation is in no checkpoint, but an extended run may never be as good again. */
  private void keepClosingModel() throws IOException {
    double[][] rows = folder.columns(Table.EVALUATIONS, "step", "return");
    int last = rows[0].length - 1;
    long step = run.step();
    // After a kill, model.zip is older than a regular evaluation's row.
    int regular = run.examiner.lastStep() == step || run.examiner.isDue(step) ? 1 : 0;
    if (last >= regular
        && rows[0][last] == step
        && rows[0][last - regular] == step
        && run.examiner.isRivalledBy(rows[1][last])
        && Files.exists(folder.model())
        && !savedModelIsTheRunsBest()) {
      run.examiner.yieldToSavedModel(rows[1][last]);
      checkpoints.save(run::writeState); // Before the row goes.
    }
  }

  private boolean savedModelIsTheRunsBest() throws IOException {
    Path best = Files.createTempFile("per4j", ".zip");
    try {
      run.examiner.policy().save(best);
      return Files.mismatch(best, folder.model()) < 0;
    } finally {
      Files.delete(best);
    }
  }

  /** Returns the model that the run would keep if it ended now. */
  Policy policy() throws IOException {
    return keepsSavedModel() ? Policy.load(folder.model()) : run.examiner.policy();
  }

  private boolean keepsSavedModel() {
    return (solved || run.examiner.prefersSavedModel()) && Files.exists(folder.model());
  }

  /** Never writes over what no checkpoint accounts for. */
  private void refuseStrayFiles() throws IOException {
    boolean hasSettings = Files.exists(folder.settingsFile());
    boolean hasTables = Stream.of(Table.values()).map(folder::file).anyMatch(Files::exists);
    boolean resumable = (hasSettings && checkpoints.exists()) || isLearnersOnly();
    if (!resumable
        && (checkpoints.exists() || Files.exists(folder.model()) || (hasTables && !hasSettings))) {
      throw new IOException(
          folder.path()
              + " holds a run's files, but not the settings.json and checkpoint.bin to go on");
    }
  }

  private boolean isLearnersOnly() {
    return !checkpoints.exists() && Files.exists(LearnerFile.in(folder.path()));
  }

  private Run resumeOrReplace(Settings given, Parts parts) throws IOException {
    try {
      return resume(given, parts);
    } catch (
        IllegalArgumentException anotherRun) { // A setting, the task or the network was mended.
      var run = new Run(given, parts, null);
      folder.delete();
      return run;
    }
  }

  private Run resume(Settings given, Parts parts) throws IOException {
    Settings saved = folder.settingsToGoOnWith().orElse(given);
    Settings settings = saved.resumedWith(given);
    Run resumed;
    boolean copied = Files.exists(folder.start());
    try (DataInputStream in = checkpoints.exists() ? checkpoints.read() : null) {
      resumed = new Run(settings, copied ? parts.startingFrom(folder.start()) : parts, in);
    }
    if (isLearnersOnly()) {
      if (parts.ownActors()) {
        throw Setup.contradiction("actors", "on threads", "of its own");
      }
      LearnerFile.restore(folder, resumed);
    } else if (resumed.step() >= settings.steps() + settings.environments()
        && settings.steps() != saved.steps()) {
      throw new SettingException(
          "%s is %s, but the run in %s has taken %s",
          Setting.STEPS, settings.steps(), folder.path(), resumed.step());
    }
    return resumed;
  }

  /** Returns whether it saved. */
  boolean checkpoint() throws IOException {
    for (Recorder recorder : recorders) {
      recorder.sync();
    }
    if (!solved) {
      checkpoints.save(run::writeState);
    }
    return !solved;
  }

  /** Returns the model that the folder now holds. */
  Policy saveModel() throws IOException {
    if (keepsSavedModel()) {
      return Policy.load(folder.model());
    }
    Policy policy = run.examiner.policy();
    policy.save(folder.model());
    if (run.examiner.isSolved()) {
      folder.mark(State.SOLVED);
    }
    return policy;
  }

  void noteFailure() throws IOException {
    if (run.agent.updates() == 0) {
      folder.mark(State.FAILED_UNTRAINED);
    }
  }
}
