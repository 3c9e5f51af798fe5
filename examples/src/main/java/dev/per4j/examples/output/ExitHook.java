package dev.per4j.examples.output;

import java.io.PrintWriter;

/** Does a last job on Ctrl-C or SIGTERM, such as closing a node, until it is closed itself. */
public final class ExitHook implements AutoCloseable {
  private final Thread hook;

  /** Reports the job's failure on {@code err}. */
  public ExitHook(AutoCloseable job, PrintWriter err) {
    hook =
        new Thread(
            () -> {
              try {
                job.close();
              } catch (Exception e) {
                err.println("per4j: " + e.getMessage());
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyExiting) {
      // The hook is at work.
    }
  }
}
