using System.Collections.Generic;
using Keel;
using NUnit.Framework;

public class Game { }

public class YamlLoader : IDataLoader
{
    public IEnumerable<string> Extensions => new[] { "yaml" };

    public void Load(DataFile file, LoadResult result) { }
}

public class LoaderChecks
{
    [Test]
    public void Loads() { }

    public class FakeLoader : YamlLoader { }
}

namespace Studio.Tests
{
    public class FakeEconomy : WorldSubsystem { }
}
