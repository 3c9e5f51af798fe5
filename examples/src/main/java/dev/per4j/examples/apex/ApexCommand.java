package dev.per4j.examples.apex;

import dev.per4j.agent.training.Trainer;
import dev.per4j.cluster.ClusterEvent;
import dev.per4j.cluster.NodeOptions;
import dev.per4j.examples.train.RunOptions;
import dev.per4j.examples.train.SettingFlags;
import dev.per4j.examples.train.TrainingRun;
import dev.per4j.internal.Checks;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code per4j apex}. */
@Command(
    name = "apex",
    description = "Trains with many actors and one learner, on threads or across machines.",
    abbreviateSynopsis = true,
    modelTransformer = SettingFlags.class,
    subcommands = {LearnerCommand.class, ShardCommand.class, ActorCommand.class})
public final class ApexCommand implements Callable<Integer> {
  private static final int MOST_SHARDS = 32;

  @Spec private CommandSpec spec;

  @Option(
      names = "--actors",
      paramLabel = "N",
      description = "Actor threads. Default: the run's, or 4.")
  private @Nullable Integer actors;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description =
          "Keeps the transitions in that many local JVMs. Default: the run's, or 0 for one buffer"
              + " in this one.")
  private @Nullable Integer shards;

  @Mixin private RunOptions options;

  @Override
  public Integer call() throws IOException {
    Map<String, Object> saved = options.savedNotes();
    int savedShards = saved.get("shards") instanceof Integer count ? count : 0;
    int savedActors = saved.get("actors") instanceof Integer count && count > 0 ? count : 4;
    int threads = checkActors(Objects.requireNonNullElse(actors, savedActors));
    int processes = Objects.requireNonNullElse(shards, savedShards);
    Checks.between("--shards", processes, 0, MOST_SHARDS);
    if (saved.containsKey("shards") && processes != savedShards) {
      throw new IllegalArgumentException(
          "the run has --shards " + savedShards + ", not " + processes);
    }
    Map<String, Integer> notes = new TreeMap<>(Map.of("actors", threads, "shards", processes));
    TrainingRun run = options.toRun(spec);
    if (processes == 0) {
      return run.spread(notes, trainer -> trainer.actors(threads)).call();
    }
    PrintWriter out = spec.commandLine().getOut();
    var local = new LocalShards(processes, run.folder());
    Consumer<ClusterEvent> listener = local::hear;
    NodeOptions node = NodeOptions.learnerAt("127.0.0.1:0").onEvent(listener.andThen(out::println));
    try (var cluster = new ClusterShards(run.task(), node, Duration.ofSeconds(10), local, out)) {
      return run.spread(notes, trainer -> trainer.actors(threads).shards(cluster)).call();
    }
  }

  static int checkActors(int actors) {
    return (int) Checks.between("--actors", actors, 1, Trainer.Builder.MOST_ACTORS);
  }

  /** Picocli would take the options before a sub-command's name and ignore them. */
  static void refuseOptionsBefore(CommandSpec subcommand) {
    var before = subcommand.parent().commandLine().getParseResult().matchedOptions();
    if (!before.isEmpty()) {
      throw new IllegalArgumentException(
          before.get(0).longestName() + " cannot stand before " + subcommand.name());
    }
  }
}
