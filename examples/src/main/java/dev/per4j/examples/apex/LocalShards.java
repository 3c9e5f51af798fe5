package dev.per4j.examples.apex;

import dev.per4j.agent.training.RunFolder;
import dev.per4j.cluster.ClusterEvent;
import dev.per4j.io.LockFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.apache.commons.io.IOUtils;

/** Shards in child JVMs, which keep their checkpoints in the run's folder. */
final class LocalShards implements AutoCloseable {
  private static final String MAIN_CLASS = "dev.per4j.examples.cli.Main";
  private static final long CHECK_NANOS = 20_000_000;
  private static final long LONGEST_SAVE_NANOS = 60_000_000_000L;

  private final int count;
  private final Path folder;
  private final List<Process> children = new ArrayList<>();
  private volatile String refusal = "";

  LocalShards(int count, Path folder) {
    this.count = count;
    this.folder = folder;
  }

  void start(String learner, PrintWriter out) throws IOException {
    for (int i = 0; i < count; i++) {
      Path file = new RunFolder(folder).shard(i);
      awaitFree(file, out);
      var child = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java") + "");
      // On one machine, optimising Pekko in every JVM takes longer than a short run.
      child.command().add("-XX:TieredStopAtLevel=1");
      // The heap's size and the like, but no debugger or agent, whose port is taken.
      ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
          .filter(option -> option.matches("-X(?!run).*|-D(?!com\\.sun\\.management).*"))
          .forEach(child.command()::add);
      child.command().addAll(List.of("-cp", System.getProperty("java.class.path"), MAIN_CLASS));
      child.command().addAll(List.of("apex", "shard", ShardCommand.ATTACHED, "--learner", learner));
      child.command().add("--checkpoint=" + file);
      children.add(child.redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT).start());
    }
  }

  /** The shards of a run that was killed outlive it while they save. */
  private static void awaitFree(Path file, PrintWriter out) throws IOException {
    for (int check = 0; ; check++) {
      try {
        LockFile.acquire(file, "shard").close();
        return;
      } catch (IOException inUse) {
        if (check == 0) {
          out.println("Waiting for the last shard that had " + file + " to end");
        } else if (check * CHECK_NANOS > LONGEST_SAVE_NANOS) {
          throw inUse;
        }
        LockSupport.parkNanos(CHECK_NANOS);
      }
    }
  }

  /** A shard that refuses the learner waits for another, but none will come. */
  void hear(ClusterEvent event) {
    String[] parts = event.message().split(" refused the learner: ", 2);
    if (parts.length == 2) {
      refusal = parts[1];
    }
  }

  void await(IntSupplier joined) throws IOException {
    while (joined.getAsInt() < count) {
      if (!refusal.isEmpty()) {
        throw new IOException("a shard in " + folder + " does not fit the run: " + refusal);
      } else if (!children.stream().allMatch(Process::isAlive)) {
        throw new IOException("a shard ended before it had joined; it has said why");
      }
      LockSupport.parkNanos(CHECK_NANOS);
    }
  }

  boolean haveEnded() {
    return children.stream().noneMatch(Process::isAlive);
  }

  /** Waits while they save. */
  @Override
  public void close() {
    children.forEach(child -> IOUtils.closeQuietly(child.getOutputStream()));
    children.forEach(child -> child.onExit().join());
  }
}
