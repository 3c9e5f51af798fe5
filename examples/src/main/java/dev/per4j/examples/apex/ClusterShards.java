package dev.per4j.examples.apex;

import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Shards;
import dev.per4j.cluster.ClusterActors;
import dev.per4j.cluster.ClusterReplay;
import dev.per4j.cluster.ClusterReplay.ShardInfo;
import dev.per4j.cluster.NodeOptions;
import dev.per4j.replay.RateLimit;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.ReplayHub;
import dev.per4j.replay.ReplaySink;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A trainer's end of a cluster. With local shards, its actors are in this process too. */
final class ClusterShards implements Shards, AutoCloseable {
  private final String task;
  private final NodeOptions node;
  private final Duration failureTimeout;
  private final @Nullable LocalShards local;
  private final PrintWriter out;
  private @Nullable ClusterReplay replay;
  private @Nullable ClusterActors actors;

  ClusterShards(
      String task,
      NodeOptions node,
      Duration failureTimeout,
      @Nullable LocalShards local,
      PrintWriter out) {
    this.task = task;
    this.node = node;
    this.failureTimeout = failureTimeout;
    this.local = local;
    this.out = out;
  }

  @Override
  public ReplayHub start(ReplayBuffer.Builder eachShard, RateLimit limit, Settings settings)
      throws IOException {
    ClusterReplay started =
        ClusterReplay.builder(eachShard)
            .rateLimit(limit)
            .failureTimeout(failureTimeout)
            .description(task + "\n" + settings.toJson())
            .start(node);
    replay = started;
    if (local == null) {
      out.println("Learning at " + started.address());
    } else {
      local.start(started.address(), out);
      actors = ClusterActors.start(NodeOptions.learnerAt(started.address()).onEvent(out::println));
      local.await(() -> started.shards().size());
    }
    return started;
  }

  @Override
  public ReplaySink newSink() throws InterruptedException {
    return Objects.requireNonNull(actors).newSink();
  }

  @Override
  public int drawable() {
    return Objects.requireNonNull(replay).shards().stream().mapToInt(ShardInfo::drawable).sum();
  }

  @Override
  public boolean areGone() {
    return local != null && local.haveEnded();
  }

  /** Ends the job for the other nodes, which otherwise wait for the next learner. */
  void finish() {
    if (replay != null) {
      replay.finish();
      replay = null;
    }
  }

  @Override
  public void close() {
    try (LocalShards children = local;
        ClusterActors team = actors) {
      if (local != null) {
        finish();
      } else if (replay != null) {
        replay.close();
      }
    }
  }
}
