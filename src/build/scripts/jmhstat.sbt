// Adds the command `jmhstat`. It compiles each project that holds one of the source files listed in
// JMHSTAT_SOURCES, and describes it in the file JMHSTAT_MODULES. `description.rs` reads that.
Global / commands += Command.command("jmhstat") { (state: State) =>
  val build: Extracted = Project.extract(state)
  val projects: Seq[ProjectRef] = build.structure.allProjectRefs
  val wanted: Seq[File] = IO.readLines(file(sys.env("JMHSTAT_SOURCES"))).map(file(_).getCanonicalFile)

  def say(key: String, values: Iterable[Any]): Unit =
    IO.append(file(sys.env("JMHSTAT_MODULES")), values.map(value => s"$key\t$value\n").mkString)

  def run[T](task: TaskKey[T]): T = build.runTask(task, state)._2

  def holdsBenchmarks(project: ProjectRef, scope: ConfigKey): Boolean = {
    val directories: Seq[File] = build.getOpt(project / scope / unmanagedSourceDirectories).getOrElse(Nil)
    directories.exists(directory => wanted.exists(_.toPath.startsWith(directory.getCanonicalFile.toPath)))
  }

  def builderOf(release: ModuleID): Option[ProjectRef] = projects.find { project =>
    build.get(project / organization) == release.organization &&
    build.get(project / moduleName) == release.name.replaceAll("_[23][.0-9]*$", "")
  }

  def describe(project: ProjectRef, sources: ConfigKey): Unit = {
    val hasPlugin: Boolean = Project.getProject(project, build.structure).exists(_.configurations.exists(_.name == "jmh"))
    val scope: ConfigKey = if (hasPlugin) ConfigKey("jmh") else sources
    val options: ForkOptions = run(project / scope / Keys.run / forkOptions)
    say("directory", Seq(options.workingDirectory.getOrElse(build.get(project / baseDirectory))))
    say("java", options.javaHome.map(_ / "bin" / "java"))
    say("flag", options.runJVMOptions)
    say("variable", options.envVars.map { case (name, value) => s"$name=$value" })
    say("own", Seq(build.get(project / sources / classDirectory)))
    for (entry <- run(project / scope / fullClasspath)) {
      val release: Option[ModuleID] = entry.get(moduleID.key).filter(_ => entry.data.isFile)
      release.flatMap(builderOf) match {
        case Some(builder) =>
          say("replaced", release.filter(_.revision != build.get(builder / version)))
          say("entry", run(builder / Runtime / fullClasspath).map(_.data))
        case None => say("entry", Seq(entry.data))
      }
    }
  }

  for (project <- projects) {
    Seq[ConfigKey](Test, Compile).find(holdsBenchmarks(project, _)).foreach(describe(project, _))
  }
  state
}
