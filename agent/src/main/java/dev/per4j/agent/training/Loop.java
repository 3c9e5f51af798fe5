package dev.per4j.agent.training;

import dev.per4j.agent.DivergenceException;
import dev.per4j.agent.Episode;
import dev.per4j.agent.Exam;
import dev.per4j.agent.Policy;
import dev.per4j.agent.training.Result.Ending;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Drives a run to its end: it collects, learns and evaluates in turn, and saves on the way. */
final class Loop {
  final Run run;
  private final @Nullable OpenFolder folder;
  private final List<RunListener> listeners;
  private final long resumedAtStep;
  private volatile boolean stopRequested;
  private boolean interrupted;
  private @Nullable Throwable listenerFailure;

  /** Starts or resumes the run, whose parts learn from this loop when to stop waiting. */
  Loop(
      Settings settings,
      Function<BooleanSupplier, Parts> stoppableParts,
      @Nullable RunFolder files,
      Duration interval,
      List<RunListener> listeners)
      throws IOException {
    this.listeners = List.copyOf(listeners);
    Parts parts = stoppableParts.apply(this::shouldStop);
    folder = files == null ? null : new OpenFolder(files, interval, settings, parts);
    run = folder != null ? folder.run : new Run(settings, parts, null);
    resumedAtStep = run.step();
    run.memory.release(); // Another thread may run what this one built.
  }

  Result runToItsEnd() throws IOException {
    run.meter.startClock();
    try {
      return finish(train());
    } catch (Throwable failure) {
      if (folder != null) {
        IOUtils.closeQuietly(folder::noteFailure, failure::addSuppressed);
      }
      if (failure instanceof DivergenceException diverged) {
        throw new DivergenceException(run.step(), diverged);
      }
      throw failure;
    } finally {
      run.experience.halt();
      run.memory.release();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Ending train() throws IOException {
    while (true) {
      if (!learn()) {
        return Ending.STOPPED;
      }
      if (run.examiner.isDue(run.step())) {
        savingOnFailure(() -> examine(this::keepOrStop));
      }
      if (run.reportIsDue()) {
        report();
      }
      if (run.examiner.isSolved()) {
        return Ending.SOLVED;
      } else if (shouldStop()) {
        return Ending.STOPPED;
      } else if (run.step() >= run.settings.steps()) {
        return Ending.OUT_OF_STEPS;
      }
      savingOnFailure(this::collect);
    }
  }

  /** Makes the updates that are due, and returns false if it was stopped before the last. */
  private boolean learn() throws IOException {
    run.update();
    while (run.owesUpdates() && !shouldStop()) {
      savingOnFailure(this::keep);
      run.update();
    }
    return !run.owesUpdates();
  }

  private void collect() throws IOException {
    keep();
    for (Episode episode : run.collect()) {
      tell(listener -> listener.onEpisode(run.step(), episode));
    }
  }

  private Result finish(Ending reached) throws IOException {
    savingOnFailure(this::checkpoint);
    // Unless it takes long, the close is not saved, so an extended run equals an unbroken one.
    Ending ending = reached == Ending.OUT_OF_STEPS ? conclude() : reached;
    if (run.meter.hasNews(run.step())) {
      report();
    }
    double seconds = run.meter.seconds();
    Policy policy = saveModel();
    if (listenerFailure != null) {
      throw ExceptionUtils.asRuntimeException(listenerFailure);
    }
    long episodes = run.meter.episodes();
    return new Result(
        ending,
        policy,
        run.step(),
        run.agent.updates(),
        episodes,
        seconds,
        resumedAtStep,
        run.meter.evaluationSeconds());
  }

  private Ending conclude() throws IOException {
    boolean changed = run.oweRemainder() || run.examiner.lastStep() != run.step();
    if (!learn()) {
      savingOnFailure(this::checkpoint);
      return Ending.STOPPED;
    }
    run.checkLearned();
    if (changed && run.examiner.isNeeded()) {
      saveModel(); // In case the environment fails.
      examine(this::shouldStop);
    }
    if (run.examiner.isSolved()) {
      checkpoint(); // A solved run is never extended.
      return Ending.SOLVED;
    }
    return shouldStop() ? Ending.STOPPED : Ending.OUT_OF_STEPS;
  }

  private void examine(BooleanSupplier stop) {
    double start = run.meter.seconds();
    Exam.Watcher watcher =
        (finished, episodes, steps) -> {
          tell(listener -> listener.onEvaluating(finished, episodes, steps));
          return !stop.getAsBoolean();
        };
    Optional<Evaluation> result = run.examiner.examine(run.step(), watcher);
    run.meter.addEvaluation(run.meter.seconds() - start);
    result.ifPresent(evaluation -> tell(listener -> listener.onEvaluation(evaluation)));
  }

  private void report() {
    Progress progress = run.report();
    tell(listener -> listener.onProgress(progress));
  }

  /**
   * A listener's failure waits for the end of the step, where the run is whole and can be saved.
   */
  private void tell(Consumer<RunListener> news) {
    if (folder != null) {
      folder.recorders.forEach(news);
    }
    for (RunListener listener : listeners) {
      try {
        news.accept(listener);
      } catch (Throwable e) {
        if (!leavesRunWhole(e)) {
          throw e;
        }
        listenerFailure = Objects.requireNonNullElse(listenerFailure, e);
      }
    }
  }

  /** Catches checked exceptions too, which other JVM languages throw undeclared. */
  private void savingOnFailure(IORunnable usingEnvironment) throws IOException {
    try {
      usingEnvironment.run();
    } catch (Throwable failure) {
      if (leavesRunWhole(failure)) {
        try {
          run.experience.halt();
          checkpoint();
          saveModel();
        } catch (IOException | RuntimeException alsoFailed) {
          failure.addSuppressed(alsoFailed);
        }
      }
      throw failure;
    }
  }

  /** After any other failure, the last checkpoint is worth more than a new one. */
  private static boolean leavesRunWhole(Throwable failure) {
    return failure instanceof StackOverflowError
        || !(failure instanceof VirtualMachineError
            || failure instanceof DivergenceException
            || failure instanceof CsvFile.Failure);
  }

  private void keep() throws IOException {
    if (folder != null && folder.checkpoints.isDue()) {
      checkpoint();
    }
  }

  /** An evaluation changes nothing until its end, so a long one need not hold up a checkpoint. */
  private boolean keepOrStop() {
    Uncheck.run(this::keep);
    return shouldStop();
  }

  private void checkpoint() throws IOException {
    if (folder != null && folder.checkpoint()) {
      tell(listener -> listener.onCheckpoint(run.step()));
    }
  }

  private Policy saveModel() throws IOException {
    return folder != null ? folder.saveModel() : policy();
  }

  private boolean shouldStop() {
    interrupted |= Thread.interrupted(); // Cleared for now, as it would break off the saving.
    return isStopping() || listenerFailure != null || interrupted;
  }

  void stop() {
    stopRequested = true;
  }

  boolean isStopping() {
    return stopRequested || (folder != null && folder.checkpoints.isEnding());
  }

  Policy policy() {
    return folder != null ? Uncheck.get(folder::policy) : run.examiner.policy();
  }
}
