#nullable enable
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Keel.Tests")]
