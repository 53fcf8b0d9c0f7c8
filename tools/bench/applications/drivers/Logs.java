// Log4j 2, with an asynchronous appender and a layout that looks at the stack.
import java.nio.file.*;
import org.apache.logging.log4j.*;

public class Logs {
  public static void main(String[] args) throws Exception {
    System.setProperty("log4j.configurationFile", Files.writeString(Path.of("log4j2.xml"), """
        <Configuration>
          <Appenders>
            <File name="file" fileName="run.log"><PatternLayout pattern="%p %C.%M:%L %X{user} %m %ex{2}%n"/></File>
            <Async name="async" includeLocation="true" shutdownTimeout="60000"><AppenderRef ref="file"/></Async>
          </Appenders>
          <Loggers><Root level="info"><AppenderRef ref="async"/></Root></Loggers>
        </Configuration>""").toString());
    Logger log = LogManager.getLogger();
    ThreadContext.put("user", "ann");
    for (int n = 0; n < 20_000; n++) log.info("step {} of {}", n, log.getName());
    log.error("failed", new IllegalStateException("no more"));
    LogManager.shutdown();
  }
}
