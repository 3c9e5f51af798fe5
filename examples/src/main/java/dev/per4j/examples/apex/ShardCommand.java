package dev.per4j.examples.apex;

import dev.per4j.cluster.NodeOptions;
import dev.per4j.cluster.ReplayShard;
import dev.per4j.examples.output.ExitHook;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code per4j apex shard}. */
@Command(
    name = "shard",
    description = "Holds a part of a cluster's rows, whatever their fields: the learner says.")
final class ShardCommand implements Callable<Integer> {
  static final String ATTACHED = "--until-input-ends";

  @Spec private CommandSpec spec;
  @Mixin private NetworkOptions network;

  @Option(names = "--listen", paramLabel = "HOST[:PORT]", description = NetworkOptions.LISTEN_HELP)
  private String listen = "127.0.0.1";

  @Option(
      names = "--checkpoint",
      paramLabel = "FILE",
      description =
          "Starts from this file if it exists, and saves to it now and then and at the end.")
  private @Nullable Path checkpoint;

  @Option(
      names = "--checkpoint-interval",
      paramLabel = "SECONDS",
      description = "Default: from 7 at first up to 240.")
  private @Nullable Integer interval;

  /** A pipe from the parent closes however the parent ends. */
  @Option(names = ATTACHED, hidden = true)
  private boolean attached;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ApexCommand.refuseOptionsBefore(spec);
    if (attached) {
      Thread watcher = new Thread(ShardCommand::exitWhenInputEnds);
      watcher.setDaemon(true);
      watcher.start();
    }
    NodeOptions node = network.toNodeOptions(spec.commandLine().getOut()).listenOn(listen);
    try (ReplayShard shard = start(node);
        ExitHook hook = new ExitHook(shard, spec.commandLine().getErr())) {
      shard.awaitEnd();
      shard.close(); // While the hook still holds up an exit.
    }
    return ExitCode.OK;
  }

  private ReplayShard start(NodeOptions node) throws IOException {
    if (checkpoint == null) {
      return ReplayShard.start(node);
    }
    return interval == null
        ? ReplayShard.start(node, checkpoint)
        : ReplayShard.start(node, checkpoint, Duration.ofSeconds(interval));
  }

  private static void exitWhenInputEnds() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      // A broken pipe means the same.
    }
    System.exit(ExitCode.OK); // The exit hook saves.
  }
}
