package dev.per4j.examples.apex;

import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Trainer;
import dev.per4j.cluster.ClusterActors;
import dev.per4j.cluster.NodeOptions;
import dev.per4j.examples.output.ExitHook;
import dev.per4j.examples.train.RunOptions;
import dev.per4j.examples.train.TaskOptions;
import dev.per4j.examples.train.TrainingRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code per4j apex actor}. */
@Command(
    name = "actor",
    description =
        "Runs some of a cluster's actors. Name the learner's task; it sends its settings.")
final class ActorCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private NetworkOptions network;

  @Option(names = "--listen", paramLabel = "HOST[:PORT]", description = NetworkOptions.LISTEN_HELP)
  private String listen = "127.0.0.1";

  @Mixin private TaskOptions task;

  @Option(names = "--actors", paramLabel = "N", description = "How many run here. Default: 1.")
  private int actors = 1;

  @Option(
      names = "--first",
      paramLabel = "N",
      description = "The first one's number; the higher, the less it explores. Default: 0.")
  private int first;

  @Option(
      names = "--of",
      paramLabel = "N",
      description = "How many the whole job has. Default: these are its last.")
  private @Nullable Integer total;

  @Option(names = "--seed", paramLabel = "N", description = "Seeds the episodes. Default: random.")
  private @Nullable Long seed;

  @Option(names = "--from", paramLabel = "RUN", description = "The learner's, if it has one.")
  private @Nullable Path from;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ApexCommand.refuseOptionsBefore(spec);
    ApexCommand.checkActors(actors);
    int all = total != null ? total : first + actors;
    if (first < 0 || (long) first + actors > all) {
      throw new IllegalArgumentException(
          "--first must be at least 0, and with --actors come to no more than --of");
    }
    Trainer.Builder team = Trainer.builder(task.environments()).actors(actors);
    if (from != null) {
      team.from(RunOptions.modelOf(from));
    }
    String mine = task.identity() + (from == null ? "" : TrainingRun.FROM_A_MODEL);
    NodeOptions options = network.toNodeOptions(spec.commandLine().getOut()).listenOn(listen);
    try (ClusterActors node = ClusterActors.start(options);
        ExitHook hook = new ExitHook(node, spec.commandLine().getErr())) {
      String[] job = node.description().split("\n", 2);
      if (!job[0].equals(mine)) {
        throw new IllegalArgumentException("the learner is on " + job[0] + ", not on " + mine);
      }
      Settings.Builder settings = Settings.fromJson(job[1]).toBuilder();
      team.settings(settings.seed(seed != null ? seed : new SplittableRandom().nextLong()).build());
      team.act(node::newSink, first, all);
    }
    return ExitCode.OK;
  }
}
