package dev.per4j.examples.cli;

import dev.per4j.agent.training.Setting;
import dev.per4j.agent.training.SettingException;
import dev.per4j.examples.apex.ApexCommand;
import dev.per4j.examples.audit.AuditCommand;
import dev.per4j.examples.cliffwalk.CliffwalkCommand;
import dev.per4j.examples.output.Charts;
import dev.per4j.examples.output.WorkFailure;
import dev.per4j.examples.run.PlotCommand;
import dev.per4j.examples.train.CompareCommand;
import dev.per4j.examples.train.EvaluateCommand;
import dev.per4j.examples.train.ExportCommand;
import dev.per4j.examples.train.TrainCommand;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/**
 * The {@code per4j} command. A sub-command reports a wrong call (status 2) by throwing {@link
 * IllegalArgumentException}, and a failure (status 1) by throwing anything else, such as {@link
 * WorkFailure}. The user sees the message alone.
 */
@Command(
    name = "per4j",
    description = "Prioritized experience replay for the JVM.",
    version = "per4j 0.2.0",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpAutoWidth = true)
public final class Main {
  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          TrainCommand.class,
          EvaluateCommand.class,
          CompareCommand.class,
          PlotCommand.class,
          ExportCommand.class,
          ApexCommand.class,
          AuditCommand.class,
          CliffwalkCommand.class,
          CommandLine.HelpCommand.class);

  private Main() {}

  /** Runs the command and exits with its status. */
  public static void main(String[] args) {
    System.setProperty("java.awt.headless", "true");
    System.setProperty("jdk.console", "java.base");
    try {
      // Fonts take long to load, as picocli does, so they do it side by side. They must not load
      // beside ND4J: JavaCPP's search for a symbol deadlocks with another thread's dlopen.
      boolean draws = args.length > 0 && args[0].matches("train|compare");
      CompletableFuture<?> fonts =
          draws && !List.of(args).contains("--help")
              ? Charts.warmUp()
              : CompletableFuture.completedFuture(null);
      CommandLine command = commandLine(neededFor(args));
      fonts.join();
      System.exit(command.execute(args));
    } catch (OutOfMemoryError e) {
      System.err.println(
          "per4j: out of memory; allow more, as in JAVA_OPTS=-Xmx8g, or ask for less");
      System.exit(ExitCode.SOFTWARE);
    }
  }

  /** Picocli takes long to read a sub-command, so it gets only the one that is called, if any. */
  private static List<Class<?>> neededFor(String[] args) {
    for (Class<?> type : SUBCOMMANDS) {
      Command command = Objects.requireNonNull(type.getAnnotation(Command.class));
      if (args.length > 0 && command.name().equals(args[0]) && !command.helpCommand()) {
        return List.of(type);
      }
    }
    return SUBCOMMANDS;
  }

  /** Returns the command, ready to execute. */
  public static CommandLine commandLine() {
    return commandLine(SUBCOMMANDS);
  }

  private static CommandLine commandLine(List<Class<?>> subcommands) {
    var root = new CommandLine(new Main());
    subcommands.forEach(type -> root.addSubcommand(new CommandLine(type)));
    return TypedValues.register(root)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((e, args) -> wrongCall(e))
        .setExecutionExceptionHandler((e, command, parsed) -> failure(e, command));
  }

  private static int wrongCall(ParameterException e) {
    CommandLine command = e.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    command.getErr().println(name + ": " + e.getMessage());
    if (command.getSubcommands().isEmpty()) {
      command.getErr().println("See '" + name + " --help'.");
    } else {
      command.usage(command.getErr());
    }
    return ExitCode.USAGE;
  }

  private static int failure(Exception e, CommandLine command) {
    String message =
        e instanceof SettingException refusal
            ? refusal.getMessage(Setting::flag)
            : WorkFailure.describe(e);
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
    if (System.getenv("PER4J_DEBUG") != null) {
      e.printStackTrace(command.getErr());
    }
    return e instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
