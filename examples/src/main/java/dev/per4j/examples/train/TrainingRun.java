package dev.per4j.examples.train;

import dev.per4j.agent.Exam;
import dev.per4j.agent.Policy;
import dev.per4j.agent.Returns;
import dev.per4j.agent.training.Result;
import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.RunListener;
import dev.per4j.agent.training.Setting;
import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Trainer;
import dev.per4j.examples.output.OutputFolder;
import dev.per4j.examples.output.WorkFailure;
import dev.per4j.examples.run.RunPlot;
import dev.per4j.examples.run.Score;
import dev.per4j.gym.Environment;
import dev.per4j.gym.Environments;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Carries out a plan in a folder: trains, scores the saved model, and writes summary and plot. */
public final class TrainingRun {
  /** Ends the {@link #task} of a run whose network is not the one that its settings describe. */
  public static final String FROM_A_MODEL = " with --from";

  /** Options that a run does not record, and which must be given again. */
  private static final String NOT_RECORDED =
      "--(class-path|learner|score-episodes|.*-store|.*-timeout)";

  private final Plan plan;
  private final RunFolder folder;
  private final Supplier<Environment> environments;
  private final boolean folderIsOurs;
  private final int scoreEpisodes;
  private final Map<String, @Nullable Object> notes;
  private final CommandSpec command;
  private PrintWriter out;
  private PrintWriter err;
  private Consumer<Trainer.Builder> layout = builder -> {};

  TrainingRun(Plan plan, RunFolder folder, RunOptions options, CommandSpec command) {
    this.plan = plan;
    this.folder = folder;
    this.environments = options.task.environments(plan.origin());
    this.folderIsOurs = options.madeFolder || !folder.path().equals(options.out);
    this.scoreEpisodes = Objects.requireNonNullElse(options.scoreEpisodes, 0);
    this.notes = plan.notes();
    this.command = command;
    this.out = command.commandLine().getOut();
    this.err = command.commandLine().getErr();
  }

  /** Returns where the run keeps its files. */
  public Path folder() {
    return folder.path();
  }

  /** Returns the task, as {@link TaskOptions#identity} does. */
  public String task() {
    return TaskOptions.identity(plan.origin())
        + (plan.files().containsKey(Plan.FROM) ? FROM_A_MODEL : "");
  }

  /** Spreads the run over actors and shards, and notes how. */
  public TrainingRun spread(Map<String, ?> notes, Consumer<Trainer.Builder> layout) {
    this.notes.putAll(notes);
    this.layout = layout;
    return this;
  }

  /** Starts the run or goes on with it, and returns the command's exit status. */
  public int call() throws IOException {
    return execute().isPresent() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /**
   * What a run would be.
   *
   * @param plan with the settings that the trainer chose
   * @param heapBytes about what its buffer takes
   */
  record Rehearsal(Plan plan, OptionalDouble scoreToSolve, long heapBytes) {}

  /** Sets the run up without its folder, and so throws whatever would refuse it. */
  Rehearsal rehearse(boolean checkTask) throws IOException {
    if (checkTask) {
      checkOwnTask();
    }
    Trainer.Builder builder = Trainer.builder(environments);
    plan.configure(builder);
    try (Trainer trainer = builder.build();
        Environment environment = environments.get()) {
      Settings settings = trainer.settings();
      var rows = trainer.agent().task().replay(settings.capacity());
      if (settings.storage() == Settings.Storage.DISK) {
        rows.onDisk(folder.path());
      }
      return new Rehearsal(
          plan.with(settings), settings.scoreToSolve(environment), rows.heapBytes());
    }
  }

  /** Executes one run of many, of which only the listener hears. */
  Optional<Outcome> executeSilently(RunListener listener) throws IOException {
    out = new PrintWriter(Writer.nullWriter());
    err = out;
    layout = builder -> builder.listener(listener);
    return execute();
  }

  /** Returns nothing if the run was interrupted. */
  private Optional<Outcome> execute() throws IOException {
    Optional<Outcome> earlier = Outcome.ifFinished(folder, plan.settings());
    if (earlier.isPresent()) {
      out.println(earlier.get().describe(plan.settings().solvedAt() != null));
      out.println("The run in " + folder.path() + " had finished; nothing was written.");
      return earlier;
    }
    var display = new ProgressDisplay(out);
    // The open trainer locks the folder and holds up an exiting JVM, so all is written inside.
    try (Trainer trainer = open(display)) {
      announce(trainer);
      try {
        return train(trainer, display);
      } catch (OutOfMemoryError e) {
        throw e;
      } catch (Throwable e) {
        // The trainer saves when the task fails, and passes on any trouble with that as suppressed.
        boolean saved = WorkFailure.isTheTasks(e) && e.getSuppressed().length == 0;
        String cause = WorkFailure.describe(e);
        throw new WorkFailure(
            saved ? cause.replaceFirst("(?<![.?])$", ".") + " " + howToGoOn() : cause, e);
      }
    } finally {
      if (folderIsOurs) {
        OutputFolder.removeIfUnused(folder.path());
      }
    }
  }

  /** The plan is saved before the slow start, so that a run killed during it can be resumed. */
  private Trainer open(ProgressDisplay display) throws IOException {
    boolean fresh = !folder.holdsRun();
    if (fresh) {
      folder.plan(notes, plan.settings());
    }
    try {
      Trainer.Builder builder = Trainer.builder(environments);
      plan.configure(builder);
      checkOwnTask();
      layout.accept(builder);
      return builder.folder(folder.path()).notes(notes).listener(display).build();
    } catch (Throwable e) {
      if (fresh) { // A run that was refused, or did not fit the memory, must not block its folder.
        folder.discardUntrained();
      }
      throw e;
    }
  }

  private void checkOwnTask() {
    if (plan.origin().server() == null && Environments.builtInId(plan.origin().id()).isEmpty()) {
      try (Environment environment = environments.get()) {
        Environments.check(environment).forEach(warning -> err.println("Warning: " + warning));
      }
    }
  }

  private Optional<Outcome> train(Trainer trainer, ProgressDisplay display) throws IOException {
    Result result;
    try (display) {
      if (ProgressDisplay.onTerminal()) {
        display.showBar(trainer.steps(), trainer.settings().steps());
      }
      result = trainer.run();
    } catch (RuntimeException e) {
      drawLearningCurve();
      throw e;
    }
    var drawing = CompletableFuture.runAsync(this::drawLearningCurve);
    try {
      Optional<Outcome> outcome =
          result.ending() == Result.Ending.STOPPED
              ? Optional.empty()
              : summarize(result, trainer, display);
      if (outcome.isEmpty()) {
        err.printf(Locale.ROOT, "Stopped at step %,d. %s%n", result.steps(), howToGoOn());
      }
      return outcome;
    } finally {
      drawing.join();
    }
  }

  private void announce(Trainer trainer) {
    out.printf(
        Locale.ROOT,
        "%s %s: %s%s replay, seed %d, engine %s%s%s%n",
        trainer.steps() == 0
            ? "Training"
            : String.format(Locale.ROOT, "Resuming at step %,d on", trainer.steps()),
        plan.origin(),
        plan.preset() == null ? "" : "preset " + plan.preset() + ", ",
        trainer.settings().toMap().get("replay"),
        trainer.settings().seed(),
        trainer.agent().engine(),
        notes.get("shards") == null
            ? ""
            : ", " + notes.get("actors") + " actors, " + notes.get("shards") + " shards",
        chosen(trainer.settings()));
  }

  /** Returns the settings that the trainer chose for this task and run, if any. */
  private String chosen(Settings settings) {
    List<String> chosen = new ArrayList<>();
    settings
        .given()
        .forEach(
            (name, value) -> {
              Setting setting = Setting.named(name);
              boolean modelDecides =
                  setting == Setting.DUELING && plan.files().containsKey(Plan.FROM);
              if (!plan.settings().isSet(setting) && !modelDecides) {
                chosen.add(name + " " + value);
              }
            });
    return chosen.isEmpty() ? "" : "; chose " + String.join(", ", chosen);
  }

  private void drawLearningCurve() {
    RunPlot.drawLearningCurve(folder, plan.origin().id() + ", seed " + plan.settings().seed(), err);
  }

  private String howToGoOn() {
    var again = new StringBuilder(command.qualifiedName().replace("compare", "train"));
    for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
      if (option.longestName().matches(NOT_RECORDED)) {
        again.append(" " + option.longestName() + " " + quoted(option.stringValues().get(0)));
      }
    }
    return "The run is saved; go on with: " + again + " --resume --out " + quoted(folder.path());
  }

  private static String quoted(Object value) {
    String text = value.toString();
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private Optional<Outcome> summarize(Result result, Trainer trainer, ProgressDisplay display)
      throws IOException {
    Settings settings = trainer.settings();
    if (result.updates() == 0) {
      out.printf(
          Locale.ROOT,
          "The model is untrained: the run ended within its %,d steps of %s.%n",
          settings.learningStarts(),
          Setting.LEARNING_STARTS.flag());
    }
    Exam.Watcher watcher =
        (done, episodes, steps) -> display.goOn(done, episodes, steps) && !trainer.isStopping();
    Returns returns =
        Score.of(Policy.load(folder.model()), environments, settings, scoreEpisodes, watcher);
    if (trainer.isStopping()) {
      return Optional.empty();
    }
    double solvedAt;
    try (Environment environment = environments.get()) {
      solvedAt = settings.scoreToSolve(environment).orElse(Double.NaN);
    }
    Outcome outcome = Outcome.write(folder, result, returns, solvedAt, trainer.agent().engine());
    out.println(outcome.describe(!Double.isNaN(solvedAt)));
    out.println("Wrote " + folder.path());
    return Optional.of(outcome);
  }
}
